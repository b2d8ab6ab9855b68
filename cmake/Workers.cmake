# The library that confines workers.

add_library(shunt_confine MODULE
  src/base/processes/worker/confine.cc src/base/processes/worker/asking_malloc.cc)
set_target_properties(shunt_confine PROPERTIES
  PREFIX "" OUTPUT_NAME confine LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
target_include_directories(shunt_confine PRIVATE src include)
# A sanitizer's runtime cannot be preloaded into a program that was built without it.
target_compile_options(shunt_confine PRIVATE -fno-sanitize=all -fno-exceptions)
target_link_options(shunt_confine PRIVATE -fno-sanitize=all -static-libgcc LINKER:--exclude-libs,ALL)
shunt_archives(seccomp seccomp)
target_link_libraries(shunt_confine PRIVATE ${seccomp})
add_dependencies(shunt_core shunt_confine)
