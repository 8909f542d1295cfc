find_package(nlohmann_json REQUIRED)

# The Clang that reads primitives also compiles them.
add_compile_definitions(MUSTER_COMPILER="${llvm_prefix}/bin/clang++")
muster_library(muster_primitives_code muster_base nlohmann_json::nlohmann_json Threads::Threads)

# The helper process, which is the only part that links Clang.
file(GLOB helper_sources CONFIGURE_DEPENDS clang/*.cpp)
add_executable(muster-clang ${helper_sources})
target_include_directories(muster-clang SYSTEM PRIVATE ${llvm_prefix}/include)
target_compile_options(muster-clang PRIVATE -O0)  # Its time is spent inside Clang's library.
target_link_libraries(muster-clang PRIVATE
  muster_primitives_code ${llvm_prefix}/lib/libclang-cpp.so ${llvm_prefix}/lib/libLLVM.so)
set_target_properties(muster-clang PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/muster)

# Whatever links this also has the helper built.
add_library(muster_primitives INTERFACE)
target_link_libraries(muster_primitives INTERFACE muster_primitives_code)
add_dependencies(muster_primitives muster-clang)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/muster/*.hpp)
foreach(header IN LISTS headers)
  configure_file(${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()
