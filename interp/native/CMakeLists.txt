muster_library(muster_native muster_ir muster_base)
add_subdirectory(llvm)
add_dependencies(muster_native native)
