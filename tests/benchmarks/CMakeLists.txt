# Neither program is built by default: `./dev bench` builds and runs them.
file(GLOB baselines CONFIGURE_DEPENDS baselines/*.cpp)
add_executable(baseline EXCLUDE_FROM_ALL ${baselines})
target_compile_options(baseline PRIVATE -O3 -march=native)
target_link_libraries(baseline PRIVATE muster_base)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(benchmarks EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(benchmarks PRIVATE MUSTER_CXX="${CMAKE_CXX_COMPILER}")
target_link_libraries(benchmarks PRIVATE muster_test_support)
add_dependencies(benchmarks baseline muster)

set_target_properties(baseline benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
