# GCC builds Muster. Clang and LLVM are libraries of it, and Clang also builds the fuzzers, which GCC cannot.
set(llvm_prefix /usr/lib/llvm-22)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND MUSTER_SANITIZERS)
  # By itself it would take Debian's older standard library.
  execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET libgcc PARENT_PATH gcc_folder)
  add_compile_options(--gcc-install-dir=${gcc_folder})
  add_link_options(--gcc-install-dir=${gcc_folder})
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Muster needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
endif()

# Without these GCC inlines no exported function of position-independent code, and copies a function's constant table
# to the stack at each call.
add_compile_options(-fno-semantic-interposition -fmerge-all-constants)

set(CMAKE_LINKER_TYPE LLD)
add_link_options(-B${llvm_prefix}/bin LINKER:--as-needed)
