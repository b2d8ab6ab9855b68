# The helper that remote runtimes upload, for each architecture that there is a compiler for. It is
# static, since nothing is known of the far side's libraries, and small, since each connection
# carries it.

file(GLOB remote_sources CONFIGURE_DEPENDS src/runtime/remote/worker/*.cc)
# These give the warnings, and tell when a header has changed.
add_library(remote_objects OBJECT ${remote_sources})
target_include_directories(remote_objects PRIVATE src include)

foreach(machine x86_64 aarch64)
  set(compiler "${tools}/bin/${machine}-conda-linux-gnu-g++")
  if(NOT EXISTS "${compiler}")
    continue()
  endif()
  set(helper "${SHUNT_WORKER_DIR}/remote-helper-${machine}")
  add_custom_command(OUTPUT "${helper}" DEPENDS remote_objects $<TARGET_OBJECTS:remote_objects>
    COMMAND "${compiler}" -std=c++23 -O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -Isrc -Iinclude
            ${remote_sources} -static -s -Wl,--gc-sections,-z,max-page-size=65536 -o "${helper}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMENT "Building the remote helper for ${machine}"
    VERBATIM)
  add_custom_target(shunt_remote_helper_${machine} DEPENDS "${helper}")
  add_dependencies(shunt_core shunt_remote_helper_${machine})
endforeach()
