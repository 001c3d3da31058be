argand_require(Eigen3 Eigen3::Eigen libeigen3-dev eigen CONFIG)
argand_require(benchmark benchmark::benchmark libbenchmark-dev benchmark CONFIG)
set(ARGAND_BENCH_PEERS "" CACHE PATH "A prefix with the Eigen and the libtorch to race, in place of the system's")

file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_executable(argand_bench ${bench_sources})
argand_set_options(argand_bench)
target_include_directories(argand_bench PRIVATE .)
target_link_libraries(argand_bench PRIVATE argand::argand benchmark::benchmark)

# Peers get their best build, in the *_peer.cpp files. Argand is the default one, and the rest is only set-up.
file(GLOB peer_sources CONFIGURE_DEPENDS *_peer.cpp)
target_compile_options(argand_bench PRIVATE -O1)
# GCC 12 warns inside its own AVX-512 intrinsics, which Eigen calls.
set_source_files_properties(${peer_sources} PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-w")
if(ARGAND_BENCH_PEERS)
  target_include_directories(argand_bench SYSTEM PRIVATE ${ARGAND_BENCH_PEERS}/include/eigen3)
else()
  target_link_libraries(argand_bench PRIVATE Eigen3::Eigen)
endif()

# An optional peer defines ARGAND_BENCH_<name>.
function(argand_bench_peer name header)
  find_path(${name}_header_dir ${header} PATH_SUFFIXES openblas NO_CACHE)
  foreach(library IN LISTS ARGN)
    find_library(${library}_file ${library} NO_CACHE)
    if(NOT ${library}_file OR NOT ${name}_header_dir)
      message(STATUS "Benchmarks run without ${name}, which was not found")
      return()
    endif()
    # As a flag, since CMake would warn that a conda prefix hides the system's SLEEF and zlib. libtorch needs its own.
    list(APPEND files -Wl,${${library}_file})
    cmake_path(GET ${library}_file PARENT_PATH folder)
    if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      set_property(TARGET argand_bench APPEND PROPERTY BUILD_RPATH ${folder})
    endif()
  endforeach()
  target_compile_options(argand_bench PRIVATE "SHELL:-idirafter ${${name}_header_dir}")
  target_link_libraries(argand_bench PRIVATE ${files})
  target_compile_definitions(argand_bench PRIVATE ARGAND_BENCH_${name})
endfunction()

argand_bench_peer(OPENBLAS cblas.h openblas)
argand_bench_peer(LAPACK lapacke.h openblas lapacke)
argand_bench_peer(FFTW fftw3.h fftw3 fftw3f)
argand_bench_peer(LIQUID liquid/liquid.h liquid)
argand_bench_peer(VOLK volk/volk.h volk)
# It comes last, so that its own BLAS and FFT do not stand in for those above. It may bring a newer C++ library.
list(PREPEND CMAKE_PREFIX_PATH ${ARGAND_BENCH_PEERS})
argand_bench_peer(LIBTORCH ATen/ATen.h torch_cpu c10)
target_link_options(argand_bench PRIVATE LINKER:--allow-shlib-undefined)

# It needs no peer's library and no particular CPU, so that it can be carried to another machine.
add_executable(argand_device_bench device/main.cpp support/inputs.cpp support/tables.cpp)
argand_set_options(argand_device_bench)
target_compile_options(argand_device_bench PRIVATE -O0)
target_include_directories(argand_device_bench PRIVATE .)
target_link_libraries(argand_device_bench PRIVATE argand::argand)

add_test(NAME bench_refuses_no_match COMMAND argand_bench --benchmark_filter=no-such-workload)
add_test(NAME bench_names_eigen COMMAND argand_bench --benchmark_filter=^call/)
set_tests_properties(bench_refuses_no_match PROPERTIES PASS_REGULAR_EXPRESSION "the filter matches no workload")
set_tests_properties(bench_names_eigen PROPERTIES PASS_REGULAR_EXPRESSION "Eigen [0-9]+\\.[0-9]+")
