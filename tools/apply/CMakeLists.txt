include_directories(. "${PROJECT_SOURCE_DIR}/pass")
add_compile_definitions("CACHEFRAG_CLANG=\"${CACHEFRAG_LLVM_BINDIR}/clang\"")
add_folder_targets(folders "^tools/apply")

add_executable(cachefrag-apply)
target_link_libraries(cachefrag-apply PRIVATE ${folders} ${common_folders} cachefrag_records
  cachefrag_core clang_libraries m)
set_target_properties(cachefrag-apply PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
