execute_process(COMMAND "${CACHEFRAG_LLVM_BINDIR}/clang" -print-resource-dir
  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_compile_definitions("CACHEFRAG_CLANG_MAJOR=\"${CACHEFRAG_CLANG_MAJOR}\""
  "CACHEFRAG_CLANG_RESOURCES=\"${resources}\""
  "CACHEFRAG_ARCHITECTURE=\"${CMAKE_SYSTEM_PROCESSOR}\"")

add_folder_targets(folders "^tools/driver" EXCEPT main.c plugin_stamp.c)

# The links in bin/ are what `cachefrag env` puts on the PATH.
file(MAKE_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}/bin" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
function(add_driver name clang)
  add_executable("${name}" main.c)
  target_compile_definitions("${name}" PRIVATE
    "CACHEFRAG_CLANG=\"${CACHEFRAG_LLVM_BINDIR}/${clang}\"")
  target_link_libraries("${name}" PRIVATE ${folders} cachefrag_core)
  foreach(link IN ITEMS "${clang}" "${clang}-${CACHEFRAG_CLANG_MAJOR}")
    file(CREATE_LINK "../../../bin/${name}" "${CACHEFRAG_PRIVATE_DIR}/bin/${link}" SYMBOLIC)
  endforeach()
endfunction()
add_driver(cachefrag-cc clang)
add_driver(cachefrag-c++ clang++)
add_dependencies(cachefrag-cc cachefrag-c++)

# CMake takes `cachefrag-` for a cross-compiler's prefix, and so looks under these names for the
# tools that archive objects under link-time optimisation.
foreach(tool IN ITEMS llvm-ar llvm-ranlib)
  set(link "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cachefrag-${tool}")
  file(CREATE_LINK "${CACHEFRAG_LLVM_BINDIR}/${tool}" "${link}" SYMBOLIC)
  install(FILES "${link}" DESTINATION bin)
endforeach()

# The drivers search a folder of their own for the public header: the prefix's whole include/
# could hide the headers that a build means to use.
file(MAKE_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}/include")
file(CREATE_LINK ../../../include/cachefrag "${CACHEFRAG_PRIVATE_DIR}/include/cachefrag" SYMBOLIC)

add_library(cachefrag_plugin_stamp OBJECT plugin_stamp.c)
target_sources(cachefrag_plugin PRIVATE "$<TARGET_OBJECTS:cachefrag_plugin_stamp>")
