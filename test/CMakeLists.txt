set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")
add_subdirectory(unit)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
# lit and FileCheck need not match the Clang under test.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
list(PREPEND llvm_prefixes "${CACHEFRAG_LLVM_PREFIX}")
find_program(CACHEFRAG_LIT NAMES lit.py lit HINTS ${llvm_prefixes} PATH_SUFFIXES build/utils/lit
  REQUIRED)
find_program(CACHEFRAG_FILECHECK FileCheck HINTS ${llvm_prefixes} PATH_SUFFIXES bin REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Each folder of lit/ is one CTest test.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/lit" lit/*)
list(FILTER suites EXCLUDE REGEX "^Inputs$|[.]")
foreach(suite IN LISTS suites)
  add_test(NAME "lit.${suite}" COMMAND Python3::Interpreter "${CACHEFRAG_LIT}" -sv
    --no-progress-bar "${CMAKE_CURRENT_BINARY_DIR}/${suite}")
endforeach()
