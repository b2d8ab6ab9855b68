# The jq worker.

set(jq_version 1.8)
set_property(SOURCE src/commands/jq/jq.cc APPEND PROPERTY
  COMPILE_DEFINITIONS "SHUNT_JQ_VERSION=\"${jq_version}\"")

file(GLOB jq_sources CONFIGURE_DEPENDS src/commands/jq/worker/*.cc)
add_executable(shunt_jq ${jq_sources} src/commands/jq/job.cc)
target_include_directories(shunt_jq PRIVATE src include)
target_compile_definitions(shunt_jq PRIVATE "SHUNT_JQ_VERSION=\"${jq_version}\"")
shunt_archives(jq_archives jq onig)
target_link_libraries(shunt_jq PRIVATE ${jq_archives} m)
# These calls go to quick_parser.cc and regex_cache.cc.
target_link_options(shunt_jq PRIVATE LINKER:--wrap=jv_parser_set_buf,--wrap=jv_parser_remaining
  LINKER:--wrap=jv_parser_next,--wrap=jvp_utf8_is_valid
  LINKER:--wrap=onig_new,--wrap=onig_free)
# A sanitizer's runtime reads files and maps memory that a confined worker is denied.
target_compile_options(shunt_jq PRIVATE -fno-sanitize=all)
target_link_options(shunt_jq PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc)
set_target_properties(shunt_jq PROPERTIES
  OUTPUT_NAME jq RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
add_dependencies(shunt_core shunt_jq)
