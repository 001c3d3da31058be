include(CMakePackageConfigHelpers)

set(argand_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Argand)
get_target_property(argand_library_type argand TYPE)

install(TARGETS argand EXPORT ArgandTargets)
install(DIRECTORY include/argand TYPE INCLUDE)
install(EXPORT ArgandTargets NAMESPACE argand:: DESTINATION ${argand_package_dir})
configure_package_config_file(cmake/ArgandConfig.cmake.in ArgandConfig.cmake INSTALL_DESTINATION ${argand_package_dir})
# Programs keep working with every later release.
write_basic_package_version_file(ArgandConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ArgandConfig.cmake ${PROJECT_BINARY_DIR}/ArgandConfigVersion.cmake
              cmake/FindArgandSleef.cmake DESTINATION ${argand_package_dir})
install(FILES LICENSE TYPE DOC)
