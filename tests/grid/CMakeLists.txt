muster_test(grid_test)
add_dependencies(grid_test muster)
