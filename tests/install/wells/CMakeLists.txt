cmake_minimum_required(VERSION 4.4)
project(Wells CXX)

find_package(Muster 0.1 REQUIRED)
find_package(NLopt REQUIRED)
find_package(GTest REQUIRED)

add_library(soil STATIC soil/soil.cpp)
target_include_directories(soil PUBLIC soil)

add_library(wells src/farm.cpp src/planning.cpp)
target_include_directories(wells PUBLIC include)
target_link_libraries(wells PRIVATE soil NLopt::nlopt)
muster_primitives(wells)

enable_testing()
add_executable(farm_test tests/farm_test.cpp)
target_link_libraries(farm_test PRIVATE wells GTest::gtest_main)
add_test(NAME farm COMMAND farm_test)
add_test(NAME models COMMAND Muster::muster test ${PROJECT_SOURCE_DIR}/models)
