# Finds what the tests need. They are built by default only where all of it is present.
find_package(Python3 QUIET COMPONENTS Interpreter)
find_library(CMOCKA_LIBRARY cmocka)

# lit and FileCheck need not match the Clang under test.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
list(PREPEND llvm_prefixes "${CACHEFRAG_LLVM_PREFIX}")
find_program(CACHEFRAG_LIT NAMES lit.py lit HINTS ${llvm_prefixes} PATH_SUFFIXES build/utils/lit)
find_program(CACHEFRAG_FILECHECK FileCheck HINTS ${llvm_prefixes} PATH_SUFFIXES bin)

include(CheckLinkerFlag)
if(NOT CACHEFRAG_HAS_SANITIZERS)
  unset(CACHEFRAG_HAS_SANITIZERS CACHE) # they may have been installed since
endif()
check_linker_flag(C -fsanitize=address,undefined CACHEFRAG_HAS_SANITIZERS)

if(Python3_FOUND AND CMOCKA_LIBRARY AND CACHEFRAG_LIT AND CACHEFRAG_FILECHECK
    AND CACHEFRAG_HAS_SANITIZERS)
  set(can_test ON)
else()
  set(can_test OFF)
endif()
option(BUILD_TESTING "Build the tests" ${can_test})
if(BUILD_TESTING AND NOT can_test)
  message(FATAL_ERROR "The tests need Python 3, cmocka, lit, FileCheck and the compiler's "
    "sanitizers. Run ./bootstrap test, or configure with -DBUILD_TESTING=OFF.")
endif()
