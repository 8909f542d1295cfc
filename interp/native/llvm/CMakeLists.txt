find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${llvm_prefix})
muster_module(native muster_ir LLVM)
target_include_directories(native SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# The time goes in LLVM's library, so optimising this code would only slow the build.
target_compile_options(native PRIVATE -O0)
muster_contracts(native interp/native/image.hpp interp/native/native.hpp)
