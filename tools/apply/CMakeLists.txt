file(GLOB_RECURSE apply_sources CONFIGURE_DEPENDS *.cpp)
add_executable(cachefrag-apply ${apply_sources} ../cachefrag/command.c ../cachefrag/output.c)
target_include_directories(cachefrag-apply PRIVATE . ..)
target_link_libraries(cachefrag-apply PRIVATE cachefrag_records cachefrag_core clang_libraries m)
set_target_properties(cachefrag-apply PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
set_source_files_properties(parse/parser.cpp PROPERTIES
  COMPILE_DEFINITIONS "CACHEFRAG_CLANG=\"${CACHEFRAG_LLVM_BINDIR}/clang\"")
