# Picks the Clang that the plugin is built for and the drivers run. It also builds the project,
# unless another compiler is named.
set(CACHEFRAG_CLANG_VERSION 19 CACHE STRING "Major version of the Clang to build for")
find_program(CACHEFRAG_LLVM_CONFIG "llvm-config-${CACHEFRAG_CLANG_VERSION}" REQUIRED
  DOC "llvm-config of the Clang to build for")

foreach(query IN ITEMS bindir includedir libdir prefix version)
  string(TOUPPER "${query}" name)
  execute_process(COMMAND "${CACHEFRAG_LLVM_CONFIG}" "--${query}" COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE "CACHEFRAG_LLVM_${name}" OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()
string(REGEX MATCH "^[0-9]+" CACHEFRAG_CLANG_MAJOR "${CACHEFRAG_LLVM_VERSION}")

if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  set(CMAKE_C_COMPILER "${CACHEFRAG_LLVM_BINDIR}/clang")
endif()
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER "${CACHEFRAG_LLVM_BINDIR}/clang++")
endif()
