# SHUNT_SANITIZE is a list for -fsanitize=. Workers stay without: their memory cap and their filter
# of system calls leave no room for a sanitizer's runtime.

set(flags -fsanitize=${SHUNT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
target_compile_options(shunt_core PUBLIC ${flags})
target_link_options(shunt_core PUBLIC ${flags})
target_compile_options(shunt_transport PRIVATE ${flags})
foreach(layer ${layers})
  target_compile_options(layer_${layer} PRIVATE ${flags} $<$<BOOL:${SHUNT_FUZZ}>:-fsanitize=fuzzer-no-link>)
endforeach()

if(SHUNT_FUZZ)
  add_executable(fuzz_impostor tests/fuzz/impostor.cc)
  target_include_directories(fuzz_impostor PRIVATE src include)
  add_executable(fuzz tests/fuzz/fuzz.cc)
  target_include_directories(fuzz PRIVATE src tests)
  target_compile_definitions(fuzz PRIVATE SHUNT_IMPOSTOR="$<TARGET_FILE:fuzz_impostor>")
  target_link_libraries(fuzz PRIVATE shunt_core)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz fuzz_impostor)
endif()
