# src/runtime/monty/protocol.cc speaks the protocol of exactly the pinned version of Monty.

file(STRINGS libraries.lock monty_pin REGEX "^monty " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9.]+" monty_version "${monty_pin}")

# The stand-ins become string literals.
file(GLOB monty_stand_ins CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/runtime/monty/python/*.py")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${monty_stand_ins})
set(monty_literals "")
foreach(path ${monty_stand_ins})
  get_filename_component(name "${path}" NAME_WLE)
  file(READ "${path}" text)
  string(APPEND monty_literals "{\"${name}\", R\"python(${text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/monty_stand_ins.inc CONTENT "@monty_literals@" @ONLY)
set_source_files_properties(src/runtime/monty/stand_ins.cc PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/generated")
set_source_files_properties(src/runtime/monty/monty.cc PROPERTIES
  COMPILE_DEFINITIONS "SHUNT_MONTY_VERSION=\"${monty_version}\"")
