# With this file as CMAKE_PROJECT_INCLUDE, find_package(OpenCL) finds webcl-wgpu's Emscripten library.

if(TARGET OpenCL::OpenCL)
  return()
endif()

set(WEBCL_OPTION "" CACHE STRING "The option of `webcl-wgpu emcc-flags`: none, --jspi, --threads or --no-suspend")
execute_process(
  COMMAND node "${CMAKE_CURRENT_LIST_DIR}/cli.js" emcc-flags ${WEBCL_OPTION}
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}"
  OUTPUT_VARIABLE webcl_flags
  OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY
)
# The paths may have spaces, so they are quoted.
string(REGEX REPLACE "=[^ ]*(library|driver)\\.js" "=\"${CMAKE_CURRENT_LIST_DIR}/\\1.js\"" webcl_flags "${webcl_flags}")
set(OpenCL_LIBRARY "${webcl_flags}" CACHE STRING "The flags that link webcl-wgpu's Emscripten library" FORCE)
if(WEBCL_OPTION STREQUAL "--threads")
  add_compile_options(-pthread)
endif()

add_library(OpenCL::OpenCL INTERFACE IMPORTED GLOBAL)
set_target_properties(OpenCL::OpenCL PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${OpenCL_INCLUDE_DIR}"
  INTERFACE_LINK_LIBRARIES "${OpenCL_LIBRARY}"
)
