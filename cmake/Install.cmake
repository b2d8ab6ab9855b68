# The program, the library, its headers, and the package that find_package(shunt) reads.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)

add_library(shunt::shunt ALIAS shunt)
target_compile_features(shunt INTERFACE cxx_std_23)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shunt)
install(TARGETS shunt_cli)
install(DIRECTORY "${SHUNT_WORKER_DIR}/" DESTINATION ${SHUNT_WORKER_DESTINATION} USE_SOURCE_PERMISSIONS)
install(TARGETS shunt EXPORT shunt_targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/shunt TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT shunt_targets NAMESPACE shunt:: FILE shuntConfig.cmake DESTINATION ${package_folder})

write_basic_package_version_file(shuntConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/shuntConfigVersion.cmake
  DESTINATION ${package_folder})
