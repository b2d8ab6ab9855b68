# The program, the library, its headers, and the package that find_package(shunt) reads.
# Each worker's own file installs it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(shunt::shunt ALIAS shunt)
target_compile_features(shunt INTERFACE cxx_std_23)

set(SHUNT_WORKER_DESTINATION libexec/shunt)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shunt)
install(TARGETS shunt_cli)
install(TARGETS shunt EXPORT shunt_targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/shunt TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT shunt_targets NAMESPACE shunt:: FILE shuntTargets.cmake DESTINATION ${package_folder})

configure_package_config_file(cmake/shuntConfig.cmake.in shuntConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS SHUNT_WORKER_DESTINATION)
write_basic_package_version_file(shuntConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/shuntConfig.cmake ${PROJECT_BINARY_DIR}/shuntConfigVersion.cmake
  DESTINATION ${package_folder})
