find_package(nlohmann_json REQUIRED)
muster_test(cli_tests nlohmann_json::nlohmann_json)
add_dependencies(cli_tests muster)
