# Gets what libraries.lock pins, and chooses its compiler unless CXX names another.
# It comes before project().

cmake_host_system_information(RESULT host_machine QUERY OS_PLATFORM)
set(SHUNT_MACHINE ${host_machine} CACHE STRING "x86_64 or aarch64")
set(library_folder "${CMAKE_CURRENT_SOURCE_DIR}/build/libraries")
if(DEFINED ENV{SHUNT_LIBRARIES})
  set(library_folder "$ENV{SHUNT_LIBRARIES}")
endif()
set(SHUNT_LIBRARIES "${library_folder}" CACHE PATH "Where the compiler and the libraries are kept")
find_program(SHUNT_BUILD_PYTHON python3 REQUIRED)
set(python "${SHUNT_BUILD_PYTHON}")

# py-rattler reads conda-forge's packages.
execute_process(COMMAND "${python}" -c "import rattler" RESULT_VARIABLE lacks_rattler ERROR_QUIET)
if(lacks_rattler)
  file(STRINGS requirements-dev.txt rattler REGEX "^py-rattler==")
  set(rattler_folder "${SHUNT_LIBRARIES}/${rattler}")
  file(LOCK "${rattler_folder}.lock")
  if(NOT EXISTS "${rattler_folder}/rattler")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${python}" -m pip install --quiet
      --disable-pip-version-check --no-deps --target "${rattler_folder}" "${rattler}")
  endif()
  file(LOCK "${rattler_folder}.lock" RELEASE)
  set(python "${CMAKE_COMMAND}" -E env "PYTHONPATH=${rattler_folder}" "${python}")
endif()

execute_process(
  COMMAND ${python} -m libraries "${SHUNT_LIBRARIES}" ${SHUNT_MACHINE} --python ${SHUNT_PYTHON}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/scripts" RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "shunt cannot be built without all of its libraries. The cause is above.")
endif()
file(GLOB recipes scripts/libraries/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS libraries.lock ${recipes})

set(prefix "${SHUNT_LIBRARIES}/${SHUNT_MACHINE}")
set(tools "${SHUNT_LIBRARIES}/tools")
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER "${tools}/bin/${SHUNT_MACHINE}-conda-linux-gnu-g++" CACHE FILEPATH "")
endif()
if(NOT SHUNT_MACHINE STREQUAL host_machine)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${SHUNT_MACHINE})
  set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-${SHUNT_MACHINE}-static -L "${tools}/${SHUNT_MACHINE}-conda-linux-gnu/sysroot")
endif()
