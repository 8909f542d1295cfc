muster_test(sequia_test)
add_dependencies(sequia_test muster)
