set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")
add_subdirectory(unit)
add_subdirectory(fuzz)

add_test(NAME layering COMMAND Python3::Interpreter
  "${CMAKE_CURRENT_SOURCE_DIR}/layering/check_layers.py" "${PROJECT_SOURCE_DIR}")
add_test(NAME layering.self_test COMMAND Python3::Interpreter -B
  "${CMAKE_CURRENT_SOURCE_DIR}/layering/check_layers_test.py")

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Each folder of lit/ is one CTest test.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/lit" lit/*)
list(FILTER suites EXCLUDE REGEX "^Inputs$|[.]")
foreach(suite IN LISTS suites)
  add_test(NAME "lit.${suite}" COMMAND Python3::Interpreter "${CACHEFRAG_LIT}" -sv
    --no-progress-bar "${CMAKE_CURRENT_BINARY_DIR}/${suite}")
endforeach()
# The longest goes first. Threads that are to share a cache line need the cores to themselves.
set_tests_properties(lit.install PROPERTIES COST 1000)
set_tests_properties(lit.sharing PROPERTIES RUN_SERIAL ON)

find_program(CACHEFRAG_QEMU qemu-aarch64)
if(CACHEFRAG_CROSS_TARGET AND CACHEFRAG_QEMU)
  add_subdirectory(aarch64)
endif()

# A plugin fits one Clang, so each of the others gets a build of its own. The first has no
# precompiled header, which would hide a missing #include.
set(without_precompiled_header ON)
set(CACHEFRAG_OTHER_CLANGS "" CACHE STRING "More Clang versions to build for and test, as in 16;22")
foreach(version IN LISTS CACHEFRAG_OTHER_CLANGS)
  add_test(NAME "clang-${version}" COMMAND "${CMAKE_CTEST_COMMAND}"
    --build-and-test "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/clang-${version}"
    --build-generator "${CMAKE_GENERATOR}" --build-target product --build-noclean
    --build-options "-DCACHEFRAG_CLANG_VERSION=${version}" "-DCACHEFRAG_WERROR=${CACHEFRAG_WERROR}"
      -DBUILD_TESTING=ON "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=${without_precompiled_header}"
    --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure --no-tests=error
      -R "^lit[.](counts|pass)$")
  set_tests_properties("clang-${version}" PROPERTIES RUN_SERIAL ON)
  set(without_precompiled_header OFF)
endforeach()
add_subdirectory(lit/pins)
