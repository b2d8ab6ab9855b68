# The helper that remote runtimes upload. It is static, since nothing is known of the far side's
# libraries, and always small, since each connection carries it.

file(GLOB remote_sources CONFIGURE_DEPENDS src/runtime/remote/worker/*.cc)
add_executable(shunt_remote_helper ${remote_sources})
set_target_properties(shunt_remote_helper PROPERTIES
  OUTPUT_NAME remote-helper RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
target_include_directories(shunt_remote_helper PRIVATE src include)
target_compile_options(shunt_remote_helper PRIVATE -fno-sanitize=all)
target_link_options(shunt_remote_helper PRIVATE -fno-sanitize=all -static -s LINKER:--gc-sections)
add_dependencies(shunt shunt_remote_helper)
install(TARGETS shunt_remote_helper RUNTIME DESTINATION ${SHUNT_WORKER_DESTINATION})
