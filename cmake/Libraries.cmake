# The pinned libraries, as targets. None comes from the system but glibc.

include_directories(SYSTEM "${prefix}/include" "${prefix}/src/fmt/include")

# shunt_archives(VARIABLE NAME...) gives the paths of C libraries.
function(shunt_archives variable)
  list(TRANSFORM ARGN REPLACE ".+" "${prefix}/lib/lib\\0.a")
  set(${variable} ${ARGN} PARENT_SCOPE)
endfunction()

# shunt_cxx_library(NAME INCLUDE_FOLDER PATTERN...) compiles a C++ library.
function(shunt_cxx_library name include_folder)
  list(TRANSFORM ARGN PREPEND "${prefix}/src/")
  file(GLOB files ${ARGN})
  list(FILTER files EXCLUDE REGEX "(_test|_tool|benchmarks?)\\.cc$")
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${files})
  target_include_directories(${name} SYSTEM PUBLIC "${prefix}/src/${include_folder}")
  target_compile_options(${name} PRIVATE -w -include cstdint)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
endfunction()

shunt_cxx_library(fmt fmt/include fmt/src/format.cc)
shunt_cxx_library(re2 re2 re2/re2/*.cc re2/util/rune.cc re2/util/strutil.cc)
shunt_cxx_library(cctz cctz/include cctz/src/*.cc)
shunt_cxx_library(yaml-cpp yaml-cpp/include yaml-cpp/src/*.cpp)
target_compile_definitions(yaml-cpp PUBLIC YAML_CPP_STATIC_DEFINE)
set_target_properties(yaml-cpp PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

shunt_archives(core_archives pcre2-8 utf8proc sqlite3 z seccomp)
add_library(core_libraries INTERFACE)
target_link_libraries(core_libraries INTERFACE fmt re2 cctz yaml-cpp ${core_archives} dl rt)
shunt_archives(program_libraries edit tinfo)

# Those that are loaded on first use. Their calls to each other must not reach another copy that the
# process has, such as Node's OpenSSL.
shunt_archives(called curl ssl crypto archive lzma zstd magic expat pq)
shunt_archives(needed nghttp2 brotlidec brotlicommon idn2 psl bz2 z pgcommon_shlib pgport_shlib)
file(CONFIGURE OUTPUT generated/empty.cc CONTENT "")
add_library(shunt_libraries SHARED "${PROJECT_BINARY_DIR}/generated/empty.cc")
set_target_properties(shunt_libraries PROPERTIES
  PREFIX "" OUTPUT_NAME libraries LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}")
target_link_libraries(shunt_libraries PRIVATE
  -Wl,--whole-archive ${called} -Wl,--no-whole-archive ${needed} dl)
target_link_options(shunt_libraries PRIVATE LINKER:-Bsymbolic,--no-undefined)

file(COPY "${prefix}/bundle/" "${prefix}/licenses" DESTINATION "${SHUNT_WORKER_DIR}")
