# The Python package's extension module, for each version in SHUNT_PYTHON. That for 3.12 has the
# stable ABI, and so serves every later version. The headers are pinned, so no Python is needed.

set(nanobind "${prefix}/src/nanobind")
file(GLOB python_sources CONFIGURE_DEPENDS python/src/*.cc)
add_custom_target(shunt_python DEPENDS shunt_launcher)

foreach(version ${SHUNT_PYTHON})
  add_library(nanobind_${version} STATIC "${nanobind}/src/nb_combined.cpp")
  target_include_directories(nanobind_${version} SYSTEM PUBLIC "${prefix}/include/python${version}"
    "${nanobind}/include" "${nanobind}/ext/robin_map/include")
  target_compile_definitions(nanobind_${version} PRIVATE NB_BUILD
    PUBLIC NB_DOMAIN=shunt $<$<VERSION_GREATER_EQUAL:${version},3.12>:Py_LIMITED_API=0x030C0000>)
  target_compile_options(nanobind_${version} PRIVATE -w -fno-strict-aliasing)
  set_target_properties(nanobind_${version} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  add_library(shunt_python_${version} MODULE ${python_sources})
  target_link_libraries(shunt_python_${version} PRIVATE nanobind_${version} shunt)
  target_link_options(shunt_python_${version} PRIVATE LINKER:-Bsymbolic)
  set_target_properties(shunt_python_${version} PROPERTIES PREFIX "" OUTPUT_NAME _core
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python/${version}"
    INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/${SHUNT_WORKER_DESTINATION}")
  add_dependencies(shunt_python shunt_python_${version})
endforeach()
