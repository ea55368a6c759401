# The tests in tests.txt once more, built for AArch64 and run under QEMU.
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")
foreach(name IN ITEMS cachefrag-cc cachefrag-c++ clang clang++)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/compiler" "${CMAKE_CURRENT_BINARY_DIR}/bin/${name}"
    SYMBOLIC)
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tests.txt)
file(STRINGS tests.txt tests REGEX "^[a-z]")
list(TRANSFORM tests PREPEND "${PROJECT_BINARY_DIR}/test/")
add_test(NAME aarch64 COMMAND Python3::Interpreter "${CACHEFRAG_LIT}" -sv --no-progress-bar
  --param aarch64 ${tests})
set_tests_properties(aarch64 PROPERTIES TIMEOUT 900)
