# One GoogleTest program for each folder of tests/ that is named after a layer.

enable_testing()
shunt_cxx_library(googletest googletest/googletest/include googletest/googletest/src/gtest-all.cc
  googletest/googlemock/src/gmock-all.cc googletest/googlemock/src/gmock_main.cc)
target_include_directories(googletest SYSTEM PUBLIC "${prefix}/src/googletest/googlemock/include"
  PRIVATE "${prefix}/src/googletest/googletest" "${prefix}/src/googletest/googlemock")
set(unoptimised "SHELL:-O0 -U_FORTIFY_SOURCE")
target_compile_options(googletest PRIVATE "${unoptimised}")

foreach(layer ${library_layers})
  file(GLOB test_sources CONFIGURE_DEPENDS tests/${layer}/*.cc)
  if(NOT test_sources)
    continue()
  endif()
  add_executable(${layer}_test ${test_sources})
  target_include_directories(${layer}_test PRIVATE src tests)
  target_link_libraries(${layer}_test PRIVATE shunt_core googletest)
  # Optimising a test takes far longer than it saves.
  target_compile_options(${layer}_test PRIVATE "$<$<CONFIG:Release>:${unoptimised}>")
  add_test(NAME ${layer} COMMAND ${layer}_test)
  if(SHUNT_PCH AND first_test)
    target_precompile_headers(${layer}_test REUSE_FROM ${first_test})
  elseif(SHUNT_PCH)
    target_precompile_headers(${layer}_test PRIVATE cmake/precompiled.h <gmock/gmock.h>)
    set(first_test ${layer}_test)
  endif()
endforeach()

set_source_files_properties(tests/vfs/s3_server.cc PROPERTIES
  COMPILE_DEFINITIONS SHUNT_MINIO="${PROJECT_SOURCE_DIR}/.venv/minio/bin/minio")
set_source_files_properties(tests/vfs/rclone_servers.cc PROPERTIES
  COMPILE_DEFINITIONS SHUNT_RCLONE="${PROJECT_SOURCE_DIR}/.venv/rclone/bin/rclone")

set_source_files_properties(tests/workspace/types_test.cc PROPERTIES
  COMPILE_DEFINITIONS SHUNT_DOCS="${PROJECT_SOURCE_DIR}/docs")

# Only `make fuzz` builds these, but clang-tidy must know them.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL tests/fuzz/fuzz.cc tests/fuzz/impostor.cc)
target_include_directories(fuzz_sources PRIVATE include src tests)
target_compile_definitions(fuzz_sources PRIVATE SHUNT_IMPOSTOR="")
