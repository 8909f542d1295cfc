muster_test(docs_tests)
add_dependencies(docs_tests muster)
