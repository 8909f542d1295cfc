pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
muster_library(muster_native muster_ir muster_base PkgConfig::xxhash)
add_subdirectory(llvm)
add_dependencies(muster_native native)
