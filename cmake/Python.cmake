# The Python package's extension module, and what its wheel holds beside it: the component `python`.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB python_sources CONFIGURE_DEPENDS python/src/*.cc)
nanobind_add_module(shunt_python NOMINSIZE PROTECT_STACK NB_SUPPRESS_WARNINGS ${python_sources})
set_target_properties(shunt_python PROPERTIES OUTPUT_NAME _core)
target_link_libraries(shunt_python PRIVATE shunt)
add_dependencies(shunt_python shunt_cli)

# The module and the program both find the workers in libexec/shunt, relative to themselves.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS shunt_python LIBRARY DESTINATION shunt ${in_wheel})
install(TARGETS shunt_cli RUNTIME DESTINATION shunt/bin ${in_wheel})
install(DIRECTORY "${SHUNT_WORKER_DIR}/" DESTINATION shunt/${SHUNT_WORKER_DESTINATION}
  USE_SOURCE_PERMISSIONS ${in_wheel})
