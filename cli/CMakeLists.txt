file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(muster ${sources})
target_link_libraries(muster PRIVATE
  muster_debug muster_diagrams muster_experiments muster_format muster_manual muster_papyrus muster_project muster_run muster_server)
add_dependencies(muster cluster gis muster-lsp)
set_target_properties(muster PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(muster PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")

# What `muster new` copies, and the library in which `--with` looks.
set(share ${PROJECT_BINARY_DIR}/share/muster)
file(MAKE_DIRECTORY ${share}/modules)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${share}/examples SYMBOLIC)
file(CREATE_LINK ../examples/grid ${share}/modules/grid SYMBOLIC)

# `muster explain` prints a section of the manual's page of codes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/codes.md)
file(READ ${PROJECT_SOURCE_DIR}/docs/codes.md page)
file(CONFIGURE OUTPUT codes_page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
set_source_files_properties(explain.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# The program writes its own manual page and shell completions.
set(reference ${PROJECT_BINARY_DIR}/reference)
file(MAKE_DIRECTORY ${reference}/man/man1 ${reference}/bash-completion/completions ${reference}/zsh/vendor-completions
  ${reference}/fish/vendor_completions.d)
add_custom_command(TARGET muster POST_BUILD WORKING_DIRECTORY ${reference} VERBATIM
  COMMAND muster reference man > man/man1/muster.1
  COMMAND gzip -9nf man/man1/muster.1
  COMMAND muster reference bash > bash-completion/completions/muster
  COMMAND muster reference zsh > zsh/vendor-completions/_muster
  COMMAND muster reference fish > fish/vendor_completions.d/muster.fish)
