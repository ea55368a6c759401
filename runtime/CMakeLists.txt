# Valgrind 3.19 aborts on Clang's DWARF 5.
add_compile_options(-gdwarf-4)

# Every folder but collect/ is free of the host, so the command and the unit tests link them too.
file(GLOB core_sources CONFIGURE_DEPENDS support/*.c profile/*.c analysis/*.c report/*.c)
add_library(cachefrag_core STATIC ${core_sources})

if(BUILD_TESTING)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_library(cachefrag_core_sanitized STATIC ${core_sources})
  target_compile_options(cachefrag_core_sanitized PUBLIC ${sanitizers} -O1)
  target_link_options(cachefrag_core_sanitized PUBLIC ${sanitizers})
endif()

set_source_files_properties(report/symbolizer.c PROPERTIES
  COMPILE_DEFINITIONS "CF_SYMBOLIZER_PATH=\"${CACHEFRAG_LLVM_BINDIR}/llvm-symbolizer\"")
