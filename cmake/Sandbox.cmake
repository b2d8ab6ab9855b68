# The program that builds a sandbox and watches over it.

file(GLOB sandbox_sources CONFIGURE_DEPENDS src/runtime/sandbox/worker/*.cc)
add_executable(shunt_sandbox ${sandbox_sources})
set_target_properties(shunt_sandbox PROPERTIES
  OUTPUT_NAME sandbox RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}" SHUNT_PREFER_STATIC ON)
target_include_directories(shunt_sandbox PRIVATE src)
target_include_directories(shunt_sandbox SYSTEM PRIVATE ${SECCOMP_INCLUDE_DIRS})
# It starts twice for each command, once where only the system's libraries exist. A sanitizer's
# runtime would need threads and /proc, which it cannot have between namespaces.
target_compile_options(shunt_sandbox PRIVATE -fno-sanitize=all)
target_link_options(shunt_sandbox PRIVATE
  -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:--as-needed)
shunt_link(shunt_sandbox seccomp)
add_dependencies(shunt shunt_sandbox)
install(TARGETS shunt_sandbox RUNTIME DESTINATION ${SHUNT_WORKER_DESTINATION})
