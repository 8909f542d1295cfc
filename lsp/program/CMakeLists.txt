add_executable(muster-lsp main.cpp)
target_link_libraries(muster-lsp PRIVATE muster_server)
set_target_properties(muster-lsp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
