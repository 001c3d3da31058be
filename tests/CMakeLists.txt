argand_require(Eigen3 Eigen3::Eigen libeigen3-dev eigen CONFIG)
argand_require(GTest GTest::gmock "libgtest-dev libgmock-dev" "gtest gmock" CONFIG)
argand_require(dlpack dlpack::dlpack libdlpack-dev dlpack CONFIG)
argand_require(Python3 Python3::Interpreter python3 python)

# Tests also call what a shared library does not export, so they link its objects.
if(BUILD_SHARED_LIBS)
  get_target_property(isa_objects argand SOURCES)
  list(FILTER isa_objects INCLUDE REGEX TARGET_OBJECTS)
  add_library(argand_whole STATIC $<TARGET_OBJECTS:argand> ${isa_objects})
  set_target_properties(argand_whole PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(argand_whole INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(argand_whole INTERFACE fmt::fmt sleef::sleef ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
else()
  add_library(argand_whole ALIAS argand)
endif()

# Tests spend their time in the library, so their own code is built for compile speed.
function(argand_test_program target)
  add_executable(${target} ${ARGN})
  argand_set_options(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE argand_whole)
endfunction()

argand_test_program(argand_replay replay/main.cpp replay/wire.cpp support/meta_check.cpp)
target_link_libraries(argand_replay PRIVATE nlohmann_json::nlohmann_json)

argand_test_program(argand_files_check io/files_check.cpp)

argand_test_program(argand_convert io/convert.cpp)

argand_test_program(argand_ops_page docs/ops_page.cpp)
add_custom_target(ops_page COMMAND argand_ops_page ${PROJECT_SOURCE_DIR}/docs/ops.md)
add_test(NAME ops_page_is_current COMMAND argand_ops_page --check ${PROJECT_SOURCE_DIR}/docs/ops.md)

add_test(NAME layers COMMAND Python3::Interpreter tests/layers.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

function(argand_add_samples output)
  add_custom_command(OUTPUT ${output} DEPENDS docs/samples.py ${ARGN} VERBATIM
                     COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs/samples.py ${output} ${ARGN})
  # Samples name results that they do not go on to use.
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${output} PROPERTIES COMPILE_OPTIONS "-Wno-unused;-Wno-shadow")
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(FILTER pages EXCLUDE REGEX "/(devices|distributed)\\.md$")
argand_add_samples(manual_test.cpp ${pages})
argand_add_samples(devices_manual_test.cpp ${PROJECT_SOURCE_DIR}/docs/devices.md)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cpp)
list(REMOVE_ITEM test_sources ${gpu_sources})
argand_test_program(argand_tests ${test_sources} ${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp)
target_link_libraries(argand_tests PRIVATE GTest::gmock GTest::gtest Eigen3::Eigen dlpack::dlpack)
target_include_directories(argand_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_precompile_headers(argand_tests PRIVATE support/harness.h)

# A level that the CPU lacks falls back to the best that it has.
# The slowest tests that are about no kernel run under one.
set(portable_filter --gtest_filter=-EveryOp.*:RandomJobs.*:Solvers.*:Design.*:Containers.*:Manual.*)
set(avx2_filter ${portable_filter})
foreach(isa portable avx2 avx512)
  add_test(NAME unit_${isa} COMMAND argand_tests --gtest_brief=1 ${${isa}_filter})
  set_tests_properties(unit_${isa} PROPERTIES ENVIRONMENT "ARGAND_ISA=${isa};ARGAND_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels")
endforeach()

# The tests of values, on the other backend. Those left out are about methods of the CPU.
string(JOIN : values Accuracy.* Elementwise.* Special.* Integers.* Reduction.* Statistics.* Indexing.* Order.* Product.* Distribution.*
       Linalg.* HardMatrices.TheClassics* Fft.EachOp* Fft.Primitives* Stft.* FloatModes.Flushing*)
add_test(NAME unit_eigen COMMAND argand_tests --gtest_brief=1 --gtest_filter=${values}:-*Thread*)
set_tests_properties(unit_eigen PROPERTIES ENVIRONMENT "ARGAND_TEST_BACKEND=eigen;ARGAND_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels")

foreach(misuse auto parameter return)
  add_test(NAME misuse_${misuse} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DMISUSE_${misuse}
                                         -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/graph/misuse.cpp)
  set_tests_properties(misuse_${misuse} PROPERTIES PASS_REGULAR_EXPRESSION "compile: [a-z ]* ${misuse}"
                                                   FAIL_REGULAR_EXPRESSION "error:.*error:")
endforeach()
set_tests_properties(misuse_auto PROPERTIES PASS_REGULAR_EXPRESSION "compile: .* in the place of auto")

argand_test_program(argand_gpu_tests ${gpu_sources} ${CMAKE_CURRENT_BINARY_DIR}/devices_manual_test.cpp complex/accuracy_test.cpp
                    support/arguments.cpp support/harness.cpp support/meta_check.cpp support/samples.cpp)
target_include_directories(argand_gpu_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(argand_gpu_tests PRIVATE GTest::gmock GTest::gtest dlpack::dlpack)
target_precompile_headers(argand_gpu_tests PRIVATE support/harness.h)
find_path(ARGAND_CUDA_INCLUDE nvrtc.h HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
if(ARGAND_CUDA_INCLUDE)
  target_include_directories(argand_gpu_tests SYSTEM PRIVATE ${ARGAND_CUDA_INCLUDE})
endif()
# PoCL would otherwise build each kernel again at its first launch.
set(gpu_settings ARGAND_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels POCL_WORK_GROUP_SPECIALIZATION=0)
add_test(NAME gpu_accuracy COMMAND argand_gpu_tests --gtest_brief=1 --gtest_filter=Accuracy.*:DeviceFft.*:DeviceChains.*)
add_test(NAME gpu_rest COMMAND argand_gpu_tests --gtest_brief=1 --gtest_filter=-Accuracy.*:DeviceFft.*:DeviceChains.*)
# Most of their time is PoCL's compiler. ./dev check gpu lets it optimise.
set_tests_properties(gpu_accuracy gpu_rest PROPERTIES ENVIRONMENT "${gpu_settings};POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable;ARGAND_CACHE_DIR=${PROJECT_BINARY_DIR}/plain-kernels"
                     SKIP_RETURN_CODE 77 COST 1000)

# CUDA's side of the library, on stand-ins for its driver and its compiler.
set(simulated ${CMAKE_CURRENT_BINARY_DIR}/simulated)
foreach(part driver nvrtc)
  add_library(argand_simulated_${part} MODULE gpu/simulated/${part}.cpp)
  argand_set_options(argand_simulated_${part})
  target_compile_options(argand_simulated_${part} PRIVATE -O0)
endforeach()
set_target_properties(argand_simulated_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${simulated} OUTPUT_NAME cuda SUFFIX .so.1)
set_target_properties(argand_simulated_nvrtc PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${simulated} OUTPUT_NAME nvrtc SUFFIX .so.13)
add_test(NAME simulated_cuda COMMAND argand_gpu_tests --gtest_brief=1 --gtest_filter=Cuda.*:Devices.Serve*:DeviceCompile.Waits*)
set_tests_properties(simulated_cuda PROPERTIES ENVIRONMENT "${gpu_settings};ARGAND_TEST_DEVICE=cuda;LD_LIBRARY_PATH=${simulated}")

# A machine without drivers: the loader is shown no OpenCL vendor, and the toolkit's stub in the place of CUDA.
add_test(NAME no_opencl_driver COMMAND argand_replay --device opencl)
set_tests_properties(no_opencl_driver PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no-vendors
                     PASS_REGULAR_EXPRESSION "there is no device 'opencl'.*install your GPU's OpenCL driver")
find_library(ARGAND_CUDA_STUB cuda HINTS ${ARGAND_CUDA_INCLUDE}/../lib64/stubs NO_DEFAULT_PATH)
if(ARGAND_CUDA_STUB)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stub)
  file(CREATE_LINK ${ARGAND_CUDA_STUB} ${CMAKE_CURRENT_BINARY_DIR}/stub/libcuda.so.1 SYMBOLIC)
  add_test(NAME no_cuda_driver COMMAND argand_replay --device cuda)
  set_tests_properties(no_cuda_driver PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/stub
                       PASS_REGULAR_EXPRESSION "there is no device 'cuda'.*install NVIDIA's driver")
endif()

if(ARGAND_BUILD_EXAMPLES)
  add_executable(argand_header_only_tests header_only/main.cpp)
  argand_set_options(argand_header_only_tests)
  target_compile_options(argand_header_only_tests PRIVATE -O0)
  target_link_libraries(argand_header_only_tests PRIVATE header_only_bodies)
  add_test(NAME header_only COMMAND argand_header_only_tests)
endif()

include(dist/tests.cmake)
add_subdirectory(host)
add_subdirectory(package)
