# Where worker programs go, and the library that confines them.

set(SHUNT_WORKER_DESTINATION libexec/shunt)
set(SHUNT_WORKER_DIR "${PROJECT_BINARY_DIR}/${SHUNT_WORKER_DESTINATION}")
file(MAKE_DIRECTORY "${SHUNT_WORKER_DIR}")
set_source_files_properties(src/base/processes/worker_path.cc PROPERTIES COMPILE_DEFINITIONS
  "SHUNT_INSTALLED_WORKERS=\"${CMAKE_INSTALL_PREFIX}/${SHUNT_WORKER_DESTINATION}\"")

pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
add_library(shunt_confine MODULE
  src/base/processes/worker/confine.cc src/base/processes/worker/asking_malloc.cc)
set_target_properties(shunt_confine PROPERTIES
  PREFIX "" OUTPUT_NAME confine LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
target_include_directories(shunt_confine PRIVATE src include)
# A sanitizer's runtime cannot be preloaded into a program that was built without it.
target_compile_options(shunt_confine PRIVATE -fno-sanitize=all)
target_link_options(shunt_confine PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(shunt_confine PRIVATE PkgConfig::SECCOMP)
add_dependencies(shunt shunt_confine)
install(TARGETS shunt_confine LIBRARY DESTINATION ${SHUNT_WORKER_DESTINATION})
