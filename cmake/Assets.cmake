# Puts the console and the OpenAPI document into the program.

file(GLOB assets CONFIGURE_DEPENDS src/server/http/assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(cases "")
foreach(path ${assets})
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  string(APPEND cases "  if (name == \"${name}\") return R\"asset(${text})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT assets.cc @ONLY CONTENT [[
#include "server/http/assets.h"
std::string_view shunt::server::http::Asset(std::string_view name) {
@cases@  return {};
}
]])
target_sources(layer_server PRIVATE "${PROJECT_BINARY_DIR}/assets.cc")
