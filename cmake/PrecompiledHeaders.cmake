# Parsing Clang's headers is three quarters of the time that a C++ file takes, so it is done once.
# A compiler cache does better without that.
if(CMAKE_CXX_COMPILER_LAUNCHER OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

target_precompile_headers(cachefrag_records PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_LIST_DIR}/common_clang_headers.h>")
foreach(target IN ITEMS cachefrag_plugin cachefrag-apply)
  target_precompile_headers("${target}" REUSE_FROM cachefrag_records)
  # A program is otherwise compiled with -fPIE, and the flags have to agree.
  target_compile_options("${target}" PRIVATE -fPIC)
endforeach()
