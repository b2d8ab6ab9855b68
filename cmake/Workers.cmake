# The libraries that confine workers: one to preload, and one for Pyodide's Node.js to load.

set(confining src/base/processes/worker)
add_library(shunt_confine MODULE ${confining}/confine.cc ${confining}/asking_malloc.cc)
set_target_properties(shunt_confine PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
add_library(shunt_confine_node MODULE src/runtime/pyodide/worker/confine_node.cc)
set_target_properties(shunt_confine_node PROPERTIES
  SUFFIX .node LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}/pyodide")

shunt_archives(seccomp seccomp)
foreach(target shunt_confine shunt_confine_node)
  target_sources(${target} PRIVATE ${confining}/filter.cc)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME confine)
  target_include_directories(${target} PRIVATE src include)
  # A sanitizer's runtime cannot be loaded into a program that was built without it.
  target_compile_options(${target} PRIVATE -fno-sanitize=all -fno-exceptions)
  target_link_options(${target} PRIVATE -fno-sanitize=all -static-libgcc LINKER:--exclude-libs,ALL)
  target_link_libraries(${target} PRIVATE ${seccomp})
  add_dependencies(shunt_core ${target})
endforeach()

file(MAKE_DIRECTORY "${SHUNT_WORKER_DIR}/pyodide")
file(GLOB pyodide_scripts CONFIGURE_DEPENDS src/runtime/pyodide/worker/*.mjs src/runtime/pyodide/worker/*.py)
foreach(script ${pyodide_scripts})
  configure_file(${script} "${SHUNT_WORKER_DIR}/pyodide/" COPYONLY)
endforeach()
