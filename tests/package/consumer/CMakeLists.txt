# Uses Argand as ARGAND_FROM says: "package", or with the checkout ARGAND_SOURCE, "subdirectory" or "git".
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

if(ARGAND_FROM STREQUAL subdirectory)
  add_subdirectory(${ARGAND_SOURCE} argand)
elseif(ARGAND_FROM STREQUAL git)
  include(FetchContent)
  FetchContent_Declare(Argand GIT_REPOSITORY file://${ARGAND_SOURCE} GIT_TAG HEAD)
  FetchContent_MakeAvailable(Argand)
else()
  find_package(Argand 0.1 REQUIRED)
endif()
if(TARGET argand_tests OR TARGET argand_bench)
  message(FATAL_ERROR "Argand's tests or benchmarks were added to a consumer's build")
endif()

find_package(Eigen3 REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
enable_testing()

add_executable(mri ${ARGAND_SOURCE}/examples/mri.cpp)
target_link_libraries(mri PRIVATE argand::argand ZLIB::ZLIB)
add_test(NAME mri COMMAND mri)

add_executable(own_eigen own_eigen.cpp)
target_link_libraries(own_eigen PRIVATE argand::argand Eigen3::Eigen)
target_compile_options(own_eigen PRIVATE -march=native)
add_test(NAME own_eigen COMMAND own_eigen)
