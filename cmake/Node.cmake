# The npm package's addon and JavaScript. `npm ci` has put the headers and tsc in node_modules.

set(modules "${PROJECT_SOURCE_DIR}/node_modules")
file(GLOB addon_sources CONFIGURE_DEPENDS node/addon/*.cc)
add_library(shunt_node MODULE ${addon_sources})
target_include_directories(shunt_node SYSTEM PRIVATE
  "${modules}/node-addon-api" "${modules}/node-api-headers/include")
target_compile_definitions(shunt_node PRIVATE
  NAPI_VERSION=8 NODE_ADDON_API_CPP_EXCEPTIONS_ALL NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(shunt_node PRIVATE shunt)
# Node unloads an addon when a worker thread ends, though shunt's threads may run on.
target_link_options(shunt_node PRIVATE LINKER:-Bsymbolic,-z,nodelete)
set_target_properties(shunt_node PROPERTIES PREFIX "" OUTPUT_NAME shunt SUFFIX .node
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/node" UNITY_BUILD ${SHUNT_UNITY}
  INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/${SHUNT_WORKER_DESTINATION}")

file(GLOB typescript CONFIGURE_DEPENDS node/src/* node/*.json)
add_custom_command(OUTPUT node/dist/index.js DEPENDS ${typescript} VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E rm -rf node/dist
  COMMAND "${modules}/.bin/tsc" --project "${PROJECT_SOURCE_DIR}/node" --noEmitOnError --outDir node/dist)
add_custom_target(shunt_typescript DEPENDS node/dist/index.js)
add_dependencies(shunt_node shunt_typescript shunt_launcher)
