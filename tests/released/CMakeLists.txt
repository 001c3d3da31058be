# What a user of the release has: programs and files. RELEASE is its source, and CMAKE_PREFIX_PATH finds an Argand.
cmake_minimum_required(VERSION 3.22)
project(Released LANGUAGES CXX)

find_package(Argand 0.1 REQUIRED)
add_executable(stored stored.cpp)
target_link_libraries(stored PRIVATE argand::argand)
if(NOT RELEASE)
  return()
endif()

enable_testing()
add_test(NAME stored COMMAND stored open ${SAVED})
add_subdirectory(${RELEASE}/examples examples)

find_package(GTest REQUIRED CONFIG)
find_package(Eigen3 REQUIRED CONFIG)
find_package(dlpack REQUIRED CONFIG)
find_package(Python3 REQUIRED)
file(GLOB pages ${RELEASE}/README.md ${RELEASE}/docs/*.md)
add_custom_command(OUTPUT manual.cpp COMMAND Python3::Interpreter ${RELEASE}/tests/docs/samples.py manual.cpp ${pages} VERBATIM)
add_executable(manual ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
target_include_directories(manual PRIVATE ${RELEASE}/tests)
target_link_libraries(manual PRIVATE argand::argand GTest::gtest_main Eigen3::Eigen dlpack::dlpack)
add_test(NAME manual COMMAND manual)

add_test(NAME declarations
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declarations.py ${CMAKE_CXX_COMPILER} ${RELEASE}/include
                 $<TARGET_PROPERTY:argand::argand,INTERFACE_INCLUDE_DIRECTORIES>
                 $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES> COMMAND_EXPAND_LISTS)
