# Monty's worker program. src/runtime/monty/protocol.cc speaks the protocol of exactly this version.

set(monty_version 1.4.0)
set(SHUNT_MONTY "" CACHE FILEPATH "Monty ${monty_version}'s program; empty to get it with pip")

set(monty_program "${SHUNT_MONTY}")
if(NOT monty_program AND SKBUILD)
  # pip's isolated build has no pip of its own. It has what pyproject.toml requires.
  execute_process(COMMAND "${Python_EXECUTABLE}" -c [[
from importlib.metadata import files
print(next(f.locate() for f in files("pydantic-monty-runtime") if f.name == "monty"), end="")]]
    OUTPUT_VARIABLE monty_program ERROR_QUIET)
endif()
if(NOT monty_program)
  set(monty_folder "${PROJECT_BINARY_DIR}/monty-${monty_version}")
  shunt_pip_install("pydantic-monty-runtime==${monty_version}" "${monty_folder}")
  set(monty_program "${monty_folder}/bin/monty")
endif()

execute_process(COMMAND "${monty_program}" --version
  OUTPUT_VARIABLE monty_says OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT monty_says MATCHES " ${monty_version}$")
  message(FATAL_ERROR "${monty_program} is not Monty ${monty_version}: it says '${monty_says}'")
endif()

configure_file("${monty_program}" "${SHUNT_WORKER_DIR}/monty" COPYONLY)
install(PROGRAMS "${SHUNT_WORKER_DIR}/monty" DESTINATION ${SHUNT_WORKER_DESTINATION})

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
