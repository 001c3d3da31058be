include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(argand_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Argand)
install(TARGETS argand_headers EXPORT ArgandHeaders INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ArgandHeaders NAMESPACE argand:: DESTINATION ${argand_package_dir})
if(TARGET argand)
  get_target_property(argand_library_type argand TYPE)
  install(TARGETS argand EXPORT ArgandTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ArgandTargets NAMESPACE argand:: DESTINATION ${argand_package_dir})
endif()

# The fmt that the library was compiled for, by the name that stays the same within a major version.
get_target_property(argand_fmt_is_imported fmt::fmt IMPORTED)
get_target_property(argand_fmt_type fmt::fmt TYPE)
if(argand_fmt_is_imported AND NOT argand_fmt_type STREQUAL INTERFACE_LIBRARY)
  get_target_property(argand_fmt_file fmt::fmt LOCATION)
  cmake_path(GET argand_fmt_file PARENT_PATH argand_fmt_folder)
  string(REGEX REPLACE ".*/|(\\.[0-9]+\\.[0-9]+)$" "" argand_fmt_name ${argand_fmt_file})
endif()

install(DIRECTORY include/argand TYPE INCLUDE)
configure_package_config_file(cmake/ArgandConfig.cmake.in ArgandConfig.cmake INSTALL_DESTINATION ${argand_package_dir})
# Programs keep working with every later release.
write_basic_package_version_file(ArgandConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ArgandConfig.cmake ${PROJECT_BINARY_DIR}/ArgandConfigVersion.cmake
              cmake/FindArgandSleef.cmake DESTINATION ${argand_package_dir})
install(FILES LICENSE TYPE DOC)
