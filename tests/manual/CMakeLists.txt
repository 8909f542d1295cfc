muster_test(manual_test)
add_dependencies(manual_test muster)
