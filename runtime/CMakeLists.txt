# Valgrind 3.19 aborts on Clang's DWARF 5.
add_compile_options(-gdwarf-4 -ffunction-sections -fdata-sections)

# The analysis must round as on x86-64, and the runtime needs nothing of the compiler's library.
set(aarch64_options -ffp-contract=off -mno-outline-atomics)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(${aarch64_options})
endif()

# stb's decoder is compiled into the runtime, for each processor.
find_path(STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
include_directories(SYSTEM "${STB_INCLUDE_DIR}")

# The core is free of the host, so the commands and the tests link it too.
add_folder_targets(folders "^runtime/")
set(host_folders ${folders})
list(FILTER host_folders INCLUDE REGEX "^runtime_(collect|hook)")
list(REMOVE_ITEM folders ${host_folders})
add_library(cachefrag_core STATIC)
target_link_libraries(cachefrag_core PRIVATE ${folders})
list(TRANSFORM host_folders REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE host_objects)

# Makes the targets NAME_shared and NAME_static from the inputs, in a folder. The remaining arguments
# are the inputs' targets.
function(add_runtime_libraries name folder flags inputs)
  set(script "${PROJECT_SOURCE_DIR}/cmake/LinkRuntime.cmake")
  separate_arguments(compiler UNIX_COMMAND "${CMAKE_C_FLAGS} ${flags}")
  add_custom_command(OUTPUT "${name}.o"
    COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_C_COMPILER};${compiler}"
      "-DLLVM_BINDIR=${CACHEFRAG_LLVM_BINDIR}" "-DINPUTS=${inputs}" "-DOUTPUT=${name}.o"
      -P "${script}"
    DEPENDS "${script}" ${inputs} ${ARGN} VERBATIM)
  add_library("${name}_static" STATIC "${name}.o")

  # It binds at once, since binding lazily takes kilobytes of a thread's stack, and it is never
  # unloaded, since its counts and handlers outlive any library that uses it.
  add_library("${name}_shared" SHARED "${name}.o")
  target_link_options("${name}_shared" PRIVATE ${flags}
    "LINKER:-z,defs,-z,now,-z,nodelete,--gc-sections")
  add_dependencies("${name}_shared" "${name}_static") # or Make would build the object twice at once

  # Without a soname, programs record the runtime's full path and need no rpath.
  set_target_properties("${name}_static" "${name}_shared" PROPERTIES OUTPUT_NAME cachefrag
    LINKER_LANGUAGE C NO_SONAME ON
    ARCHIVE_OUTPUT_DIRECTORY "${folder}" LIBRARY_OUTPUT_DIRECTORY "${folder}")
endfunction()

add_runtime_libraries(cachefrag "${CACHEFRAG_PRIVATE_DIR}" ""
  "${host_objects};$<TARGET_FILE:cachefrag_core>" ${host_folders} cachefrag_core)

if(CACHEFRAG_CROSS_TARGET)
  set(cross_sources "")
  foreach(folder IN LISTS host_folders folders)
    get_target_property(sources "${folder}" SOURCES)
    list(APPEND cross_sources ${sources})
  endforeach()
  add_library(cross_objects OBJECT ${cross_sources})
  target_compile_options(cross_objects PRIVATE "--target=${CACHEFRAG_CROSS_TARGET}"
    ${aarch64_options})
  set_target_properties(cross_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_runtime_libraries(cross "${CACHEFRAG_PRIVATE_DIR}/${CACHEFRAG_CROSS_TARGET}"
    "--target=${CACHEFRAG_CROSS_TARGET}" "$<TARGET_OBJECTS:cross_objects>" cross_objects)
endif()

# Where thunks save only the narrow vector registers, the collector must leave the rest alone.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(folder IN LISTS host_folders)
    target_compile_options("${folder}" PRIVATE -mno-avx)
  endforeach()
endif()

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

set_source_files_properties(collect/sample/timed_loads.c PROPERTIES
  COMPILE_OPTIONS -mgeneral-regs-only)
set_source_files_properties(report/stacks/symbolizer.c PROPERTIES
  COMPILE_DEFINITIONS "CF_SYMBOLIZER_PATH=\"${CACHEFRAG_LLVM_BINDIR}/llvm-symbolizer\"")
