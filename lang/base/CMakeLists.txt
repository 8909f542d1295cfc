pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
muster_library(muster_base fmt::fmt PkgConfig::UTF8PROC xxhash ${CMAKE_DL_LIBS})
