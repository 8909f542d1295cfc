muster_library(muster_builtins muster_syntax)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS library.muster)
file(READ library.muster text)
file(CONFIGURE OUTPUT library_text.inc CONTENT "R\"muster(@text@)muster\"" @ONLY)
target_include_directories(muster_builtins PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
