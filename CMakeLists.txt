cmake_minimum_required(VERSION 4.4)
project(Muster VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Fused multiply-add would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror -ffp-contract=off)
include(cmake/toolchain.cmake)

find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(GTest REQUIRED)
include(cmake/targets.cmake)
if(MUSTER_SANITIZERS)
  include(cmake/sanitizers.cmake)
endif()
enable_testing()

# Each folder is one library, and its links say what it may know (docs/architecture.md).
file(GLOB folders CONFIGURE_DEPENDS
  lang/*/CMakeLists.txt interp/*/CMakeLists.txt lsp/*/CMakeLists.txt cli/CMakeLists.txt tests/*/CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(cmake/layers.cmake)
include(cmake/install.cmake)
