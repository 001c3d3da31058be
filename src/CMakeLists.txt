file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB simd_sources CONFIGURE_DEPENDS cpu/*/simd/*.cpp)
list(REMOVE_ITEM sources ${simd_sources})

# The bodies in each impl/ folder of the headers are compiled as one file.
file(GLOB_RECURSE bodies RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.ipp)
list(FILTER bodies INCLUDE REGEX /impl/)
list(TRANSFORM bodies REPLACE "^argand/(.+)/impl/.+" "\\1" OUTPUT_VARIABLE layers)
list(REMOVE_DUPLICATES layers)
set(layer_folder ${CMAKE_CURRENT_BINARY_DIR}/layers)
foreach(layer IN LISTS layers)
  set(includes ${bodies})
  list(FILTER includes INCLUDE REGEX "^argand/${layer}/impl/")
  list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${includes})
  file(CONFIGURE OUTPUT ${layer_folder}/${layer}.cpp CONTENT "${text}")
  list(PREPEND sources ${layer_folder}/${layer}.cpp)
endforeach()

# The functions that GPU kernels call are built into the library as text.
file(GLOB_RECURSE kernel_functions CONFIGURE_DEPENDS *.cl ${PROJECT_SOURCE_DIR}/include/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_functions})
set(literals "")
foreach(path IN LISTS kernel_functions)
  file(READ ${path} text)
  string(APPEND literals "R\"cl(${text})cl\",\n")
endforeach()
file(CONFIGURE OUTPUT kernel_functions.inc CONTENT "@literals@" @ONLY)
set_source_files_properties(gpu/source/library.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

set(isas portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas ${ARGAND_ISAS})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway 1.0 marks its NEON functions as needing the crypto extension. None that we call uses it.
  set(portable_flags -march=armv8-a+crypto)
endif()
set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mf16c -maes -mpclmul)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw -mavx512cd)

function(argand_set_library_options target)
  argand_set_options(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(BUILD_SHARED_LIBS)
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  endif()
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
  # Unaligned, a small call varies by a tenth with where its functions happen to land.
  target_compile_options(${target} PRIVATE -fno-math-errno -fno-semantic-interposition -fno-plt -falign-functions=64)
  # A unique symbol would join the copies of Argand in two plugins, and keep them loaded.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  target_link_libraries(${target} PRIVATE sleef::sleef)
endfunction()

add_library(argand ${sources})
add_library(argand::argand ALIAS argand)
argand_set_library_options(argand)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT ARGAND_INSTALL)
  set_target_properties(argand PROPERTIES EXCLUDE_FROM_ALL ON)  # A parent that links only the headers need not build it.
endif()
set_target_properties(argand PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                        INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(argand PUBLIC $<BUILD_INTERFACE:fmt::fmt> PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(argand PRIVATE ZLIB::ZLIB $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(ARGAND_EIGEN_BACKEND AND TARGET Eigen3::Eigen)
  # Under a name of its own, since a user's Eigen that is built with other flags aligns memory in another way.
  set_source_files_properties(eigen/kernels.cpp PROPERTIES COMPILE_DEFINITIONS "ARGAND_HAS_EIGEN;Eigen=ArgandEigen;EIGEN_DONT_PARALLELIZE")
  target_link_libraries(argand PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
endif()
if(BUILD_SHARED_LIBS)
  target_compile_options(argand PRIVATE "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/exported.h\"")
  # The standard library asks for its templates to be exported, whatever the visibility.
  file(CONFIGURE OUTPUT exported.map CONTENT "{ global: _ZN6argand*; _ZN?6argand*; _ZT?N6argand*; local: *; };")
  target_link_options(argand PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exported.map)
elseif(PROJECT_IS_TOP_LEVEL)
  target_precompile_headers(argand PRIVATE common.h)
  set_source_files_properties(eigen/kernels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()
# Only plain loops over elements gain from -O3, and rules and decompositions only call other ops; the rest would be build time.
target_compile_options(argand PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
set_source_files_properties(cpu/elementwise/convert.cpp cpu/elementwise/integer.cpp cpu/engine/transfer.cpp cpu/index/kernels.cpp
                            cpu/index/mask.cpp cpu/reduce/extremes.cpp cpu/reduce/reducing.cpp cpu/reduce/totals.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
set_source_files_properties(${layer_folder}/complex.cpp ${layer_folder}/testing.cpp ${layer_folder}/decomp.cpp
                            ${layer_folder}/graph/derivatives.cpp ${layer_folder}/signal/design.cpp ${layer_folder}/solvers.cpp
                            io/files.cpp io/recording.cpp io/sigmf.cpp io/zip.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

foreach(isa IN LISTS isas)
  add_library(argand_${isa} OBJECT EXCLUDE_FROM_ALL ${simd_sources})
  argand_set_library_options(argand_${isa})
  target_link_libraries(argand_${isa} PRIVATE hwy::hwy)  # Only its headers are used.
  target_compile_definitions(argand_${isa} PRIVATE ARGAND_TARGET=${isa} HWY_COMPILE_ONLY_STATIC HWY_IS_DEBUG_BUILD=0)
  # Always optimised, so that no inline function is left out of line with these flags in it. GCC's vectoriser
  # fuses products even under -ffp-contract=off.
  target_compile_options(argand_${isa} PRIVATE ${${isa}_flags} -O2 -fno-tree-vectorize)
  target_compile_definitions(argand PRIVATE ARGAND_HAS_${isa})
  target_sources(argand PRIVATE $<TARGET_OBJECTS:argand_${isa}>)
endforeach()
