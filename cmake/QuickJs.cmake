# The JavaScript worker, from the system's QuickJS, else from conda-forge's.

set(quickjs_version 2025.09.13)

function(shunt_find_quickjs)
  find_path(SHUNT_QUICKJS_INCLUDE quickjs.h PATH_SUFFIXES include/quickjs quickjs ${ARGN})
  find_library(SHUNT_QUICKJS_LIBRARY libquickjs.a PATH_SUFFIXES lib/quickjs quickjs ${ARGN})
  if(SHUNT_QUICKJS_INCLUDE)
    # Older releases and the quickjs-ng fork have another API, which lacks this.
    file(STRINGS "${SHUNT_QUICKJS_INCLUDE}/quickjs.h" suitable REGEX "JS_SetStripInfo")
  endif()
  if(NOT suitable OR NOT SHUNT_QUICKJS_LIBRARY)
    unset(SHUNT_QUICKJS_INCLUDE CACHE)
    unset(SHUNT_QUICKJS_LIBRARY CACHE)
  endif()
endfunction()

shunt_find_quickjs()
if(NOT SHUNT_QUICKJS_LIBRARY)
  shunt_conda_install(quickjs ${quickjs_version} quickjs_prefix)
  shunt_find_quickjs(PATHS "${quickjs_prefix}" NO_DEFAULT_PATH REQUIRED)
endif()

add_library(shunt_quickjs_engine INTERFACE)
target_include_directories(shunt_quickjs_engine SYSTEM INTERFACE "${SHUNT_QUICKJS_INCLUDE}")
target_include_directories(shunt_quickjs_engine INTERFACE src include)
target_link_libraries(shunt_quickjs_engine INTERFACE "${SHUNT_QUICKJS_LIBRARY}" m)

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
# Loading libstdc++ would take longer than all the rest of a worker's start.
target_link_options(shunt_quickjs PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(shunt_quickjs PROPERTIES
  OUTPUT_NAME quickjs RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
install(TARGETS shunt_quickjs RUNTIME DESTINATION ${SHUNT_WORKER_DESTINATION})

add_dependencies(shunt shunt_quickjs)
