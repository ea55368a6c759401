# Language levels, warnings, and a build tree that is laid out like an installed one.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
# The C++ spends its time inside Clang's libraries; a higher level only makes it slower to build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(CACHEFRAG_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wmissing-prototypes>"
  "$<$<BOOL:${CACHEFRAG_WERROR}>:-Werror>")
add_compile_definitions(_GNU_SOURCE)
include_directories("${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/runtime")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# The plugin, the runtime and helper programs.
set(CACHEFRAG_PRIVATE_DIR "${PROJECT_BINARY_DIR}/lib/cachefrag")
