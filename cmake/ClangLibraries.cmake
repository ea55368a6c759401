# clang_headers is all that a plugin needs, since the compiler that loads it holds the code.
add_library(clang_headers INTERFACE)
target_include_directories(clang_headers SYSTEM INTERFACE "${CACHEFRAG_LLVM_INCLUDEDIR}")
target_compile_options(clang_headers INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fno-exceptions>")

find_library(CACHEFRAG_CLANG_LIBRARY clang-cpp PATHS "${CACHEFRAG_LLVM_LIBDIR}" NO_DEFAULT_PATH
  REQUIRED)
find_library(CACHEFRAG_LLVM_LIBRARY LLVM PATHS "${CACHEFRAG_LLVM_LIBDIR}" NO_DEFAULT_PATH REQUIRED)
add_library(clang_libraries INTERFACE)
target_link_libraries(clang_libraries INTERFACE clang_headers "${CACHEFRAG_CLANG_LIBRARY}"
  "${CACHEFRAG_LLVM_LIBRARY}")
