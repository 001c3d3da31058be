find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "The example split_step is left out, as no MPI was found")
  return()
endif()

add_executable(split_step split_step.cpp)
target_link_libraries(split_step PRIVATE argand::argand MPI::MPI_CXX)
if(COMMAND argand_set_options)
  argand_set_options(split_step)
  target_compile_options(split_step PRIVATE -O0)  # Its time is spent in the library.
endif()
