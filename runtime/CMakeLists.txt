# Valgrind 3.19 aborts on Clang's DWARF 5.
add_compile_options(-gdwarf-4 -ffunction-sections -fdata-sections)

# The core is free of the host, so the commands and the tests link it too.
add_folder_targets(folders "^runtime/")
set(host_folders ${folders})
list(FILTER host_folders INCLUDE REGEX "^runtime_(collect|hook)")
list(REMOVE_ITEM folders ${host_folders})
add_library(cachefrag_core STATIC)
target_link_libraries(cachefrag_core PRIVATE ${folders})
list(TRANSFORM host_folders REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE host_objects)

# It binds at once, since binding lazily takes kilobytes of a thread's stack, and it is never
# unloaded, since its counts and handlers outlive any library that uses it.
add_library(cachefrag_shared SHARED)
target_link_libraries(cachefrag_shared PRIVATE ${host_folders} cachefrag_core)
target_link_options(cachefrag_shared PRIVATE
  "LINKER:-z,defs,-z,now,-z,nodelete,--gc-sections")
set_target_properties(cachefrag_shared PROPERTIES OUTPUT_NAME cachefrag
  LIBRARY_OUTPUT_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}")

# The archive holds one object whose hidden names are local, so none can clash with the host's.
add_custom_command(OUTPUT whole_runtime.o
  COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -o whole_runtime.o ${host_objects}
    $<TARGET_FILE:cachefrag_core>
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden whole_runtime.o
  DEPENDS ${host_folders} ${host_objects} cachefrag_core
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(cachefrag_static STATIC whole_runtime.o)
set_target_properties(cachefrag_static PROPERTIES OUTPUT_NAME cachefrag LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}")

configure_file("${PROJECT_SOURCE_DIR}/include/cachefrag/cachefrag.h"
  "${PROJECT_BINARY_DIR}/include/cachefrag/cachefrag.h" COPYONLY)

if(BUILD_TESTING)
  # The parser of options is the one part of the collector that is free of the host.
  set(core_sources "${CMAKE_CURRENT_SOURCE_DIR}/collect/system/options.c")
  add_library(cachefrag_core_plain STATIC ${core_sources})
  target_link_libraries(cachefrag_core_plain PUBLIC cachefrag_core)

  foreach(folder IN LISTS folders)
    get_target_property(sources "${folder}" SOURCES)
    list(APPEND core_sources ${sources})
  endforeach()
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_library(cachefrag_core_sanitized STATIC ${core_sources})
  target_compile_options(cachefrag_core_sanitized PUBLIC ${sanitizers} -O1)
  target_link_options(cachefrag_core_sanitized PUBLIC ${sanitizers})
  # clang-tidy checks a file once for each command that compiles it.
  set_target_properties(cachefrag_core_plain cachefrag_core_sanitized PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF)
endif()

set_source_files_properties(report/stacks/symbolizer.c PROPERTIES
  COMPILE_DEFINITIONS "CF_SYMBOLIZER_PATH=\"${CACHEFRAG_LLVM_BINDIR}/llvm-symbolizer\"")
