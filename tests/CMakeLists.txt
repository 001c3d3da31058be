argand_require(GTest "libgtest-dev libgmock-dev" "gtest gmock" CONFIG)
argand_require(dlpack libdlpack-dev dlpack CONFIG)
argand_require(Python3 python3 python)

# Tests spend their time in the library, so their own code is built for compile speed.
function(argand_test_program target)
  add_executable(${target} ${ARGN})
  argand_set_options(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE argand::argand)
endfunction()

argand_test_program(argand_replay replay/main.cpp replay/wire.cpp support/layouts.cpp support/meta_check.cpp)
target_link_libraries(argand_replay PRIVATE nlohmann_json::nlohmann_json)

argand_test_program(argand_files_check io/files_check.cpp)

argand_test_program(argand_ops_page docs/ops_page.cpp)
add_custom_target(ops_page COMMAND argand_ops_page ${PROJECT_SOURCE_DIR}/docs/ops.md)
add_test(NAME ops_page_is_current COMMAND argand_ops_page --check ${PROJECT_SOURCE_DIR}/docs/ops.md)

add_test(NAME layers COMMAND ${Python3_EXECUTABLE} tests/layers.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT manual_test.cpp DEPENDS docs/samples.py ${pages} VERBATIM
                   COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/docs/samples.py manual_test.cpp ${pages})
# Samples name results that they do not go on to use.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp PROPERTIES COMPILE_OPTIONS "-Wno-unused;-Wno-shadow")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
argand_test_program(argand_tests ${test_sources} ${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp)
target_link_libraries(argand_tests PRIVATE GTest::gmock GTest::gtest Eigen3::Eigen dlpack::dlpack)
target_precompile_headers(argand_tests PRIVATE support/harness.h)

# A level that the CPU lacks falls back to the best that it has.
foreach(isa portable avx2 avx512)
  add_test(NAME unit_${isa} COMMAND argand_tests --gtest_brief=1)
  set_tests_properties(unit_${isa} PROPERTIES ENVIRONMENT "ARGAND_ISA=${isa};ARGAND_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels")
endforeach()

add_subdirectory(package)
