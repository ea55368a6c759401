# Each *_test.c is one cmocka program, run plain and under ASan and UBSan. The other files here are
# helpers that any of them may use.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
file(GLOB helpers CONFIGURE_DEPENDS *.c *.h)
list(REMOVE_ITEM helpers ${tests})

foreach(variant IN ITEMS "" _sanitized)
  add_library("unit_helpers${variant}" STATIC ${helpers})
  set_target_properties("unit_helpers${variant}" PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries("unit_helpers${variant}" PUBLIC
    "cachefrag_core$<IF:$<BOOL:${variant}>,${variant},_plain>" "${CMOCKA_LIBRARY}" m)
  foreach(source IN LISTS tests)
    get_filename_component(name "${source}" NAME_WE)
    add_executable("${name}${variant}" "${source}")
    target_link_libraries("${name}${variant}" PRIVATE "unit_helpers${variant}")
    add_test(NAME "unit.${name}${variant}" COMMAND "${name}${variant}")
  endforeach()
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF) # so that clang-tidy checks each file once
endforeach()
