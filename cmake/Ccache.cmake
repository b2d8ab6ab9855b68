# Uses ccache where it is installed, unless CMAKE_CXX_COMPILER_LAUNCHER is given.

find_program(SHUNT_CCACHE ccache)
if(SHUNT_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # By default it caches nothing that has a precompiled header, and preprocesses each file twice.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_INODECACHE=1
    CCACHE_SLOPPINESS=pch_defines,time_macros "${SHUNT_CCACHE}")
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
