# shunt_link(TARGET NAME...) links libraries of the system by name.
#
# Each shared library adds to the time that a program takes to start. So a program with the property
# SHUNT_PREFER_STATIC gets a library's archive, where the system has one. Other targets get the
# shared library, since a system's archives seldom fit into a shared object.
function(shunt_link target)
  foreach(name ${ARGN})
    # Some, such as libatomic, are in the compiler's own folder.
    find_library(SHUNT_LIBRARY_${name} ${name} PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
    find_library(SHUNT_ARCHIVE_${name} lib${name}.a PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
    set(library "${SHUNT_LIBRARY_${name}}")
    if(SHUNT_ARCHIVE_${name})
      set(prefers_static "$<BOOL:$<TARGET_PROPERTY:SHUNT_PREFER_STATIC>>")
      set(library "$<IF:${prefers_static},${SHUNT_ARCHIVE_${name}},${library}>")
    endif()
    target_link_libraries(${target} PRIVATE "${library}")
  endforeach()
endfunction()
