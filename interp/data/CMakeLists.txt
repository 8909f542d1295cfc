muster_library(muster_data muster_base csv PkgConfig::UTF8PROC)
