find_package(nlohmann_json REQUIRED)
muster_test(cli_test nlohmann_json::nlohmann_json)
add_dependencies(cli_test muster)
