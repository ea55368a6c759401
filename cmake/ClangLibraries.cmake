# clang_headers is all that a plugin needs, since the compiler that loads it holds the code.
add_library(clang_headers INTERFACE)
target_include_directories(clang_headers SYSTEM INTERFACE "${CACHEFRAG_LLVM_INCLUDEDIR}")
target_compile_options(clang_headers INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fno-exceptions>")

# Not cached, so that they follow a change of CACHEFRAG_CLANG_VERSION.
find_library(clang_library clang-cpp PATHS "${CACHEFRAG_LLVM_LIBDIR}" NO_DEFAULT_PATH NO_CACHE
  REQUIRED)
find_library(llvm_library LLVM PATHS "${CACHEFRAG_LLVM_LIBDIR}" NO_DEFAULT_PATH NO_CACHE REQUIRED)
add_library(clang_libraries INTERFACE)
target_link_libraries(clang_libraries INTERFACE clang_headers "${clang_library}"
  "${llvm_library}")
