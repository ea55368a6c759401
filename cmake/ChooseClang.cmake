# Picks the Clang that the plugin is built for and the drivers run. It also builds the project,
# unless another compiler is named.
set(CACHEFRAG_CLANG_VERSION 19 CACHE STRING "Major version of the Clang to build for")
set(CACHEFRAG_LLVM_CONFIG "" CACHE FILEPATH "llvm-config of a Clang that has no llvm-config-N")

if(CACHEFRAG_LLVM_CONFIG)
  set(llvm_config "${CACHEFRAG_LLVM_CONFIG}")
else()
  find_program(llvm_config "llvm-config-${CACHEFRAG_CLANG_VERSION}" NO_CACHE)
  if(NOT llvm_config)
    message(FATAL_ERROR "llvm-config-${CACHEFRAG_CLANG_VERSION} is not on the PATH. Run "
      "./bootstrap, or name another Clang with -DCACHEFRAG_CLANG_VERSION=N or "
      "-DCACHEFRAG_LLVM_CONFIG=PATH.")
  endif()
endif()

foreach(query IN ITEMS bindir includedir libdir prefix version)
  string(TOUPPER "${query}" name)
  execute_process(COMMAND "${llvm_config}" "--${query}" COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE "CACHEFRAG_LLVM_${name}" OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()
string(REGEX MATCH "^[0-9]+" CACHEFRAG_CLANG_MAJOR "${CACHEFRAG_LLVM_VERSION}")
if(CACHEFRAG_CLANG_MAJOR LESS 16)
  message(FATAL_ERROR "cachefrag needs Clang 16 or newer, not ${CACHEFRAG_LLVM_VERSION}.")
endif()
if(NOT EXISTS "${CACHEFRAG_LLVM_BINDIR}/clang" OR NOT EXISTS "${CACHEFRAG_LLVM_INCLUDEDIR}/clang/AST")
  message(FATAL_ERROR "Clang ${CACHEFRAG_CLANG_MAJOR} or its headers are missing from "
    "${CACHEFRAG_LLVM_PREFIX}; docs/install.md lists the packages.")
endif()

if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  set(CMAKE_C_COMPILER "${CACHEFRAG_LLVM_BINDIR}/clang")
endif()
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER "${CACHEFRAG_LLVM_BINDIR}/clang++")
endif()
