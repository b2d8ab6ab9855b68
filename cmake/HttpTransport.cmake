# The module that gives `shunt serve` its sockets and TLS. src/server/http/wire.h says why it is one.

file(GLOB transport_sources CONFIGURE_DEPENDS src/server/http/transport/*.cc)
add_library(shunt_transport MODULE ${transport_sources})
set_target_properties(shunt_transport PROPERTIES PREFIX "" OUTPUT_NAME http
  LIBRARY_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}" INSTALL_RPATH "$ORIGIN" UNITY_BUILD ${SHUNT_UNITY})
target_include_directories(shunt_transport PRIVATE src include)
target_compile_definitions(shunt_transport PRIVATE
  BOOST_ASIO_DISABLE_BOOST_DATE_TIME BOOST_ASIO_DISABLE_CO_AWAIT BOOST_BEAST_USE_STD_STRING_VIEW)
target_link_libraries(shunt_transport PRIVATE fmt shunt_libraries)
add_dependencies(shunt_cli shunt_transport)
if(NOT SHUNT_SANITIZE)
  target_link_options(shunt_transport PRIVATE -static-libgcc)
endif()
