muster_test(experiments_test fmt::fmt)
add_dependencies(experiments_test muster)
