# The program that confines and traces sandboxed programs, and the libraries that are loaded into some.

file(GLOB sandbox_sources CONFIGURE_DEPENDS src/runtime/sandbox/worker/*.cc)
add_executable(shunt_sandbox ${sandbox_sources})
set_target_properties(shunt_sandbox PROPERTIES
  OUTPUT_NAME sandbox RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")

add_library(shunt_warm MODULE src/runtime/sandbox/warm/warm.cc
  src/runtime/sandbox/warm/survey_function.cc src/runtime/sandbox/preloaded/shortcut.cc)
set_target_properties(shunt_warm PROPERTIES
  PREFIX "" OUTPUT_NAME warm LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
target_include_directories(shunt_warm PRIVATE "${PROJECT_BINARY_DIR}/generated")

add_library(shunt_shortcut MODULE src/runtime/sandbox/preloaded/shortcut.cc)
set_target_properties(shunt_shortcut PROPERTIES
  PREFIX "" OUTPUT_NAME shortcut LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
target_compile_options(shunt_shortcut PRIVATE -fno-exceptions)
foreach(target shunt_warm shunt_shortcut)
  target_link_libraries(${target} PRIVATE
    "${PROJECT_SOURCE_DIR}/src/runtime/sandbox/preloaded/exports.ld")
endforeach()

foreach(target shunt_sandbox shunt_warm shunt_shortcut)
  target_include_directories(${target} PRIVATE src include)
  target_link_libraries(${target} PRIVATE dl)
  # A sanitizer's runtime would need system calls that the filter refuses.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE
    -fno-sanitize=all -static-libstdc++ -static-libgcc)
  add_dependencies(shunt_core ${target})
endforeach()

# Python source that is built in becomes a string literal.
function(shunt_embed_python source name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT generated/${name} CONTENT "R\"python(@text@)python\"\n" @ONLY)
endfunction()
shunt_embed_python(src/runtime/sandbox/warm/prepare.py warm_prepare.inc)
shunt_embed_python(src/runtime/sandbox/warm/imports.py warm_imports.inc)
shunt_embed_python(src/runtime/sandbox/missing_import.py missing_import.inc)
set_source_files_properties(src/runtime/sandbox/fit.cc PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/generated")
