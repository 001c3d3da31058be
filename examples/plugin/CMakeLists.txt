add_executable(plugin_host host.cpp)
add_library(gain MODULE gain.cpp)
# Otherwise GCC may give the plugin a unique symbol, and the loader never unloads it.
target_compile_options(gain PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})

# Both must use one copy of Argand: the shared library, or else the whole of the static one, which the host exports.
get_target_property(argand_type argand::argand TYPE)
if(argand_type STREQUAL SHARED_LIBRARY)
  target_link_libraries(plugin_host PRIVATE argand::argand)
  target_link_libraries(gain PRIVATE argand::argand)
else()
  set_target_properties(plugin_host PROPERTIES ENABLE_EXPORTS ON)
  target_link_libraries(plugin_host PRIVATE -Wl,--whole-archive argand::argand -Wl,--no-whole-archive)
  target_include_directories(gain PRIVATE $<TARGET_PROPERTY:argand::argand,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(gain PRIVATE cxx_std_20)
endif()

if(COMMAND argand_set_options)
  argand_set_options(plugin_host)
  argand_set_options(gain)
endif()
add_test(NAME example_plugin COMMAND plugin_host $<TARGET_FILE:gain>)
