# One target for each folder of src/. A layer may use only those before it.

set(library_layers base store syntax vfs net toolkit commands runtime shell policy workspace)
set(layers ${library_layers} server cli)
list(TRANSFORM library_layers REPLACE ".+" "$<TARGET_OBJECTS:layer_\\0>" OUTPUT_VARIABLE library_objects)

foreach(layer ${layers})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/src/${layer}/.*(worker|warm|preloaded|transport|linked)/")
  add_library(layer_${layer} OBJECT ${sources})
  target_include_directories(layer_${layer} PRIVATE src include)
  target_link_libraries(layer_${layer} PRIVATE core_libraries)

  # Most of a file's time goes to the templates that its neighbours use too. Each command stays
  # apart, since they all have an Args and a Run.
  if(SHUNT_UNITY AND NOT layer STREQUAL commands)
    set_target_properties(layer_${layer} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source ${sources})
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endif()
endforeach()

# Every line passes through these, mostly in short calls. More inlining makes small lines and loops
# 5 to 10% quicker, for 2 MB.
set(more_inlining inline-unit-growth=200 max-inline-insns-single=200 max-inline-insns-auto=30
  early-inlining-insns=14)
list(TRANSFORM more_inlining PREPEND --param=)
foreach(layer base syntax vfs toolkit shell workspace)
  target_compile_options(layer_${layer} PRIVATE "$<${is_optimised}:${more_inlining}>")
endforeach()
# Else the speed of a loop changes by a quarter with where the linker happens to put its functions.
target_compile_options(layer_shell PRIVATE "$<${is_optimised}:-falign-functions=64>")

if(SHUNT_PCH)
  target_precompile_headers(layer_base PRIVATE cmake/precompiled.h)
  target_precompile_headers(layer_commands PRIVATE cmake/precompiled_commands.h)
  target_precompile_headers(layer_policy PRIVATE cmake/precompiled.h <nlohmann/json.hpp>)
  foreach(layer store syntax vfs net toolkit runtime shell)
    target_precompile_headers(layer_${layer} REUSE_FROM layer_base)
  endforeach()
  foreach(layer workspace server cli)
    target_precompile_headers(layer_${layer} REUSE_FROM layer_policy)
  endforeach()
endif()

# Linking a layer with only those below it proves that it calls nothing above.
add_custom_target(layers)
set(below "")
foreach(layer ${library_layers})
  list(APPEND below $<TARGET_OBJECTS:layer_${layer}>)
  add_library(linked_${layer} MODULE EXCLUDE_FROM_ALL ${below})
  target_link_libraries(linked_${layer} PRIVATE core_libraries)
  target_link_options(linked_${layer} PRIVATE LINKER:--no-undefined)
  add_dependencies(layers linked_${layer})
endforeach()
