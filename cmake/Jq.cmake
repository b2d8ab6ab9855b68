# The jq worker, from the system's libjq 1.8, else from conda-forge's.

set(jq_version 1.8)

macro(shunt_find_jq)
  unset(jq_include)
  unset(jq_library)
  unset(onig_library)
  find_path(jq_include jq.h PATH_SUFFIXES include NO_CACHE ${ARGN})
  find_library(jq_library NAMES libjq.a jq NAMES_PER_DIR PATH_SUFFIXES lib NO_CACHE ${ARGN})
  find_library(onig_library NAMES libonig.a onig NAMES_PER_DIR PATH_SUFFIXES lib NO_CACHE ${ARGN})
endmacro()

shunt_find_jq()
if(jq_include AND jq_library AND onig_library)
  file(STRINGS "${jq_include}/jv.h" jq_is_new REGEX "jv_unique")
endif()
if(NOT jq_is_new)
  shunt_conda_install(jq 1.8.2 jq_prefix)
  shunt_conda_install(oniguruma 6.9.10 onig_prefix)
  shunt_find_jq(PATHS "${jq_prefix}" "${onig_prefix}" NO_DEFAULT_PATH REQUIRED)
endif()
set_property(SOURCE src/commands/jq/jq.cc APPEND PROPERTY
  COMPILE_DEFINITIONS "SHUNT_JQ_VERSION=\"${jq_version}\"")

file(GLOB jq_sources CONFIGURE_DEPENDS src/commands/jq/worker/*.cc)
add_executable(shunt_jq ${jq_sources} src/commands/jq/job.cc)
target_include_directories(shunt_jq PRIVATE src include)
target_include_directories(shunt_jq SYSTEM PRIVATE "${jq_include}")
target_compile_definitions(shunt_jq PRIVATE "SHUNT_JQ_VERSION=\"${jq_version}\"")
target_link_libraries(shunt_jq PRIVATE "${jq_library}" "${onig_library}" m)
# A sanitizer's runtime reads files and maps memory that a confined worker is denied.
target_compile_options(shunt_jq PRIVATE -fno-sanitize=all)
target_link_options(shunt_jq PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc)
set_target_properties(shunt_jq PROPERTIES
  OUTPUT_NAME jq RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
install(TARGETS shunt_jq RUNTIME DESTINATION ${SHUNT_WORKER_DESTINATION})
add_dependencies(shunt shunt_jq)
