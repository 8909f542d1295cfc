find_package(TBB REQUIRED)
pkg_check_modules(collector REQUIRED IMPORTED_TARGET bdw-gc)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)
muster_library(muster_runtime muster_ir muster_data muster_semantics
  PkgConfig::collector PkgConfig::sleef TBB::tbb)
target_compile_options(muster_runtime PRIVATE -O3)
target_compile_definitions(muster_runtime PRIVATE GC_NO_THREAD_REDIRECTS)
muster_contracts(muster_runtime lang/primitives/library.hpp)
# Packing two short series into one vector only lengthens the wait for the result.
set_source_files_properties(maths.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
