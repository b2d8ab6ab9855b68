if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "shunt needs g++ 12 or later. Set CXX to one, in a new build folder.")
endif()

# Warnings are errors only with the pinned compiler: another's new ones must not stop a user.
set(is_gcc "$<CXX_COMPILER_ID:GNU>")
set(is_pinned "$<STREQUAL:${CMAKE_CXX_COMPILER},${tools}/bin/${SHUNT_MACHINE}-conda-linux-gnu-g++>")
add_compile_options(-Wall -Wextra "$<${is_pinned}:-Werror>" -Wno-missing-field-initializers)

# g++ raises these falsely inside std::string, std::vector and std::optional when it inlines them.
set(is_optimised "$<AND:${is_gcc},$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>")
add_compile_options(
  "$<${is_gcc}:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-stringop-overread>"
  "$<${is_optimised}:-Wno-stringop-overflow;-Wno-array-bounds;-Wno-free-nonheap-object>")
