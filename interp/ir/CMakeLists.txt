muster_library(muster_ir fmt::fmt)
