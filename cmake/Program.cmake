# The program, and the shared library.

# With its insides open, for the tests. Each worker's file makes it depend on that worker.
add_library(shunt_core STATIC ${library_objects})
target_include_directories(shunt_core PUBLIC include)
target_link_libraries(shunt_core PUBLIC core_libraries)
add_dependencies(shunt_core shunt_libraries)

set(front_ends $<TARGET_OBJECTS:layer_server> $<TARGET_OBJECTS:layer_cli>)
add_library(shunt_main OBJECT src/cli/linked/main.cc)
target_include_directories(shunt_main PRIVATE src)

add_executable(shunt_cli ${front_ends})
set_target_properties(shunt_cli PROPERTIES OUTPUT_NAME shunt)
target_link_libraries(shunt_cli PRIVATE shunt_main shunt_core ${program_libraries})

if(SHUNT_SANITIZE)
  return()
endif()
target_link_options(shunt_cli PRIVATE -static-libgcc)

# It shows only the public API, so any compiler can use it, and it shares nothing with the program
# that loads it but libgcc_s, without which an exception could not pass between the two.
add_library(shunt SHARED ${library_objects} ${front_ends} src/cli/linked/foreign_exceptions.cc)
set_target_properties(shunt PROPERTIES INSTALL_RPATH "$ORIGIN/../${SHUNT_WORKER_DESTINATION}"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(shunt PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(shunt PRIVATE $<BUILD_INTERFACE:core_libraries> ${program_libraries})
target_link_options(shunt PRIVATE LINKER:-Bsymbolic,--no-undefined,--wrap=__cxa_begin_catch
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/cli/linked/exports.map")
add_dependencies(shunt shunt_cli)

# scripts/startup_order.py explains this file. Only ld 2.44 and later have the option.
set(startup_order "${PROJECT_SOURCE_DIR}/cmake/startup_order.ld")
foreach(target shunt_cli shunt)
  target_link_options(${target} PRIVATE
    "$<${is_pinned}:LINKER:--section-ordering-file=${startup_order}>")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${startup_order}")
endforeach()

# The program for a package that has the shared library anyway.
add_executable(shunt_launcher)
target_link_libraries(shunt_launcher PRIVATE shunt_main shunt)
set_target_properties(shunt_launcher PROPERTIES OUTPUT_NAME shunt INSTALL_RPATH "$ORIGIN/../lib"
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
