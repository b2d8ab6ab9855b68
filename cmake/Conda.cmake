include_guard()

# shunt_conda_install(NAME VERSION PREFIX_VARIABLE)
#
# Installs one conda-forge package, without its dependencies, under the build folder. Sets
# PREFIX_VARIABLE to where it is, or to nothing if there is no micromamba, mamba or conda, or the
# installation fails.
function(shunt_conda_install name version prefix_variable)
  set(prefix "${PROJECT_BINARY_DIR}/conda/${name}-${version}")
  set(${prefix_variable} "" PARENT_SCOPE)
  if(NOT EXISTS "${prefix}/.installed")
    find_program(SHUNT_CONDA NAMES micromamba mamba conda DOC "Fetches conda-forge packages")
    if(NOT SHUNT_CONDA)
      return()
    endif()
    message(STATUS "Installing ${name} ${version} from conda-forge with ${SHUNT_CONDA}")
    file(REMOVE_RECURSE "${prefix}")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E env "CONDA_PKGS_DIRS=${PROJECT_BINARY_DIR}/conda/cache"
        CONDA_REGISTER_ENVS=false
        "${SHUNT_CONDA}" create --yes --quiet --no-deps --prefix "${prefix}"
        --override-channels --channel conda-forge "${name}==${version}"
      RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(failed)
      message(WARNING "${SHUNT_CONDA} could not install ${name} ${version}:\n${output}")
      return()
    endif()
    file(TOUCH "${prefix}/.installed")
  endif()
  set(${prefix_variable} "${prefix}" PARENT_SCOPE)
endfunction()
