# Parsing Clang's headers is three quarters of the time that a C++ file takes, so it is done once,
# ahead. A compiler cache does better without that.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(precompiled_headers OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
  target_link_libraries(precompiled_headers PRIVATE clang_headers)
  target_precompile_headers(precompiled_headers PRIVATE
    "${CMAKE_CURRENT_LIST_DIR}/common_clang_headers.h")
endif()

function(use_clang_headers target)
  target_link_libraries("${target}" PRIVATE clang_headers)
  if(TARGET precompiled_headers)
    target_precompile_headers("${target}" REUSE_FROM precompiled_headers)
  endif()
endfunction()
