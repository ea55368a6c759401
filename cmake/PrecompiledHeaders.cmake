# Parsing Clang's headers is three quarters of the time that a C++ file takes, so it is done ahead.
# A compiler cache does better without that.
if(CMAKE_CXX_COMPILER_LAUNCHER OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

foreach(target IN ITEMS cachefrag_records cachefrag-apply)
  target_precompile_headers("${target}" PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_LIST_DIR}/common_clang_headers.h>")
endforeach()
target_precompile_headers(cachefrag_plugin REUSE_FROM cachefrag_records)
