muster_test(data_test muster_data muster_project)
add_dependencies(data_test gis muster)
