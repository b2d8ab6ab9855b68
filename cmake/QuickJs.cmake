# The JavaScript worker.

shunt_archives(quickjs_archive quickjs)
add_library(shunt_quickjs_engine INTERFACE)
target_include_directories(shunt_quickjs_engine INTERFACE src include)
target_link_libraries(shunt_quickjs_engine INTERFACE ${quickjs_archive} m)
target_link_options(shunt_quickjs_engine INTERFACE -static-libstdc++ -static-libgcc)

set(quickjs_worker "${PROJECT_SOURCE_DIR}/src/runtime/quickjs/worker")
set(quickjs_bytecode "${PROJECT_BINARY_DIR}/quickjs_prelude.cc")
file(GLOB quickjs_prelude CONFIGURE_DEPENDS "${quickjs_worker}/prelude/*.js")
add_executable(shunt_compile_prelude "${quickjs_worker}/compile_prelude.cc")
target_link_libraries(shunt_compile_prelude PRIVATE shunt_quickjs_engine)
add_custom_command(OUTPUT "${quickjs_bytecode}"
  COMMAND shunt_compile_prelude "${quickjs_bytecode}" ${quickjs_prelude}
  DEPENDS shunt_compile_prelude ${quickjs_prelude}
  COMMENT "Compiling the JavaScript prelude" VERBATIM)

add_executable(shunt_quickjs "${quickjs_worker}/main.cc" "${quickjs_worker}/engine.cc"
  "${quickjs_worker}/host_object.cc" "${quickjs_bytecode}")
target_link_libraries(shunt_quickjs PRIVATE shunt_quickjs_engine)
set_target_properties(shunt_quickjs PROPERTIES
  OUTPUT_NAME quickjs RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")

add_dependencies(shunt_core shunt_quickjs)
