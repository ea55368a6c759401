# Each *_test.c is one cmocka program, run plain and under ASan and UBSan. The other files here are
# helpers that any of them may use.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
file(GLOB helpers CONFIGURE_DEPENDS *.c *.h)
list(REMOVE_ITEM helpers ${tests})

# The parts of the commands that have unit tests, and that the core does not hold.
set(tools "${PROJECT_SOURCE_DIR}/tools")
file(GLOB tool_sources CONFIGURE_DEPENDS "${tools}/cachefrag/statistics/*.c")
list(APPEND tool_sources "${tools}/cachefrag/measure/counters.c" "${tools}/common/failure.c"
  "${tools}/common/progress.c" "${tools}/cachefrag/copies/paths.c"
  "${tools}/cachefrag/tune/candidates.c" "${tools}/cachefrag/measure/joint_memory.c")

foreach(variant IN ITEMS "" _sanitized)
  add_library("unit_helpers${variant}" STATIC ${helpers})
  set_target_properties("unit_helpers${variant}" PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries("unit_helpers${variant}" PUBLIC
    "cachefrag_core$<IF:$<BOOL:${variant}>,${variant},_plain>" "${CMOCKA_LIBRARY}" m)
  add_library("unit_tools${variant}" STATIC ${tool_sources})
  set_target_properties("unit_tools${variant}" PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories("unit_tools${variant}" PUBLIC "${tools}")
  target_link_libraries("unit_tools${variant}" PUBLIC "unit_helpers${variant}" "${JANSSON_LIBRARY}")
  foreach(source IN LISTS tests)
    get_filename_component(name "${source}" NAME_WE)
    add_executable("${name}${variant}" "${source}")
    target_link_libraries("${name}${variant}" PRIVATE "unit_tools${variant}")
    add_test(NAME "unit.${name}${variant}" COMMAND "${name}${variant}")
  endforeach()
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF) # so that clang-tidy checks each file once
endforeach()
