# What `cmake --install` copies, and the Debian package. The layout is the build folder's: the program finds its parts
# from its own place (lang/base/installation.hpp), so an installation can be moved.
include(CMakePackageConfigHelpers)

get_property(parts GLOBAL PROPERTY MUSTER_MODULES)
# Their libraries are in the system's folders. CMake would pad a search path with an empty entry, which stands for the
# working folder, so that checking a stranger's models could load a library from among them.
set_target_properties(muster ${parts} muster-clang muster-lsp PROPERTIES SKIP_BUILD_RPATH ON)
install(TARGETS muster DESTINATION bin)
install(TARGETS muster-lsp DESTINATION libexec)
install(TARGETS ${parts} muster-clang DESTINATION lib/muster)
install(DIRECTORY lang/primitives/include/muster DESTINATION include)
install(DIRECTORY examples ${PROJECT_BINARY_DIR}/share/muster/modules DESTINATION share/muster
  PATTERN results EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/reference/ DESTINATION share)
install(FILES ${PROJECT_BINARY_DIR}/muster.vsix DESTINATION share/muster OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/muster)
install(FILES lang/library/library.muster DESTINATION share/doc/muster/lang/library)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/muster)
install(FILES LICENSE DESTINATION share/doc/muster RENAME copyright)
# The manual links to these.
install(DIRECTORY tests/install/wells DESTINATION share/doc/muster/tests/install PATTERN build EXCLUDE)
file(CREATE_LINK ../../muster/examples ${PROJECT_BINARY_DIR}/examples SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/examples DESTINATION share/doc/muster)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/Muster)
configure_file(cmake/MusterConfig.cmake ${package}/MusterConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/MusterConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${package} DESTINATION lib/cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME muster)
set(CPACK_PACKAGE_CONTACT "The Muster project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "language and tools for agent-based simulation")
set(CPACK_PACKAGE_DESCRIPTION "A model is a set of UML diagrams, kept as plain text. Muster checks, draws and
runs it, serves it to editors, and compiles the C++ primitives that it uses.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What no library's name reveals: the compiler and linker for primitives, and the diagrams' fonts. GCC 16 is needed
# too, but Debian 12 has no package of it to name.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, fonts-dejavu-core, fonts-liberation")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, openmpi-bin")
include(CPack)
