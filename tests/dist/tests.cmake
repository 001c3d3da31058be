find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND OR NOT MPIEXEC_EXECUTABLE)
  message(STATUS "The tests of <argand/distributed.h> are left out, as no MPI was found")
  return()
endif()

argand_add_samples(distributed_manual.inc ${PROJECT_SOURCE_DIR}/docs/distributed.md)
argand_test_program(argand_dist_tests dist/main.cpp support/allocations.cpp ${CMAKE_CURRENT_BINARY_DIR}/distributed_manual.inc)
target_include_directories(argand_dist_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(argand_dist_tests PRIVATE GTest::gtest MPI::MPI_CXX)

# Waiting ranks yield their cores, and would wait long for those of another test.
function(argand_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dist/launch.sh ${MPIEXEC_EXECUTABLE} ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ARGAND_CXX=off PROCESSORS ${ranks})
endfunction()

foreach(ranks 1 2 3 4 7)
  argand_mpi_test(dist_${ranks} ${ranks} $<TARGET_FILE:argand_dist_tests>)
endforeach()

# The second run goes on from the checkpoint of the first.
if(ARGAND_BUILD_EXAMPLES)
  add_test(NAME example_split_step_anew COMMAND ${CMAKE_COMMAND} -E rm -rf checkpoints)
  argand_mpi_test(example_split_step 3 $<TARGET_FILE:split_step> checkpoints 10 32)
  argand_mpi_test(example_split_step_resumed 2 $<TARGET_FILE:split_step> checkpoints 30 32)
  set_tests_properties(example_split_step_anew PROPERTIES FIXTURES_SETUP no_checkpoint)
  set_tests_properties(example_split_step PROPERTIES FIXTURES_REQUIRED no_checkpoint FIXTURES_SETUP checkpoint)
  set_tests_properties(example_split_step_resumed PROPERTIES FIXTURES_REQUIRED checkpoint FAIL_REGULAR_EXPRESSION "from step 0")
endif()
