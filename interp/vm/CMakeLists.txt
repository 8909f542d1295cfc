muster_library(muster_vm muster_ir)
target_compile_options(muster_vm PRIVATE -fno-math-errno)
