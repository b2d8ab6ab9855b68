# Gets what the system's packages lack, into the build folder. A failure ends the configuration.
include_guard()

# shunt_pip_install(REQUIREMENT FOLDER) installs one wheel there, without its dependencies.
function(shunt_pip_install requirement folder)
  if(EXISTS "${folder}/.installed")
    return()
  endif()
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  message(STATUS "Getting ${requirement}")
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -m pip install --quiet --disable-pip-version-check --no-deps
            --only-binary :all: --upgrade --target "${folder}" "${requirement}"
    RESULT_VARIABLE failed ERROR_VARIABLE errors)
  if(failed)
    message(FATAL_ERROR "pip could not get ${requirement}:\n${errors}")
  endif()
  file(TOUCH "${folder}/.installed")
endfunction()

# shunt_conda_install(NAME VERSION PREFIX_VARIABLE) installs one conda-forge package, without its
# dependencies, and sets PREFIX_VARIABLE to where it is.
function(shunt_conda_install name version prefix_variable)
  set(prefix "${PROJECT_BINARY_DIR}/conda/${name}-${version}")
  set(${prefix_variable} "${prefix}" PARENT_SCOPE)
  if(EXISTS "${prefix}/.installed")
    return()
  endif()
  if(SKBUILD)
    # pip's isolated build has no pip of its own. It has what pyproject.toml requires.
    set(python "${Python_EXECUTABLE}")
  else()
    file(STRINGS "${PROJECT_SOURCE_DIR}/requirements-dev.txt" rattler REGEX "^py-rattler==")
    shunt_pip_install("${rattler}" "${PROJECT_BINARY_DIR}/conda/rattler")
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    set(python "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_BINARY_DIR}/conda/rattler" "${Python3_EXECUTABLE}")
  endif()
  message(STATUS "Getting ${name} ${version} from conda-forge")
  file(REMOVE_RECURSE "${prefix}")
  execute_process(
    COMMAND ${python} "${PROJECT_SOURCE_DIR}/scripts/conda_install.py" ${name} ${version} "${prefix}"
    RESULT_VARIABLE failed ERROR_VARIABLE errors)
  if(failed)
    message(FATAL_ERROR
      "shunt needs ${name} ${version}. The system lacks it, and conda-forge did not give it:\n${errors}")
  endif()
  file(TOUCH "${prefix}/.installed")
endfunction()
