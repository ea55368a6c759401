find_library(JANSSON_LIBRARY jansson REQUIRED)
add_compile_definitions("CACHEFRAG_VERSION=\"${PROJECT_VERSION}\"")
add_folder_targets(folders "^tools/cachefrag")

set(page_dir "${CMAKE_CURRENT_SOURCE_DIR}/formats/html")
file(GLOB page_sources CONFIGURE_DEPENDS "${page_dir}/*")
add_custom_command(OUTPUT page.c DEPENDS ${page_sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=page.c -P "${page_dir}/embed.cmake")

configure_file(tune/instrument "${CACHEFRAG_PRIVATE_DIR}/instrument" COPYONLY)

add_executable(cachefrag page.c)
target_link_libraries(cachefrag PRIVATE ${folders} ${common_folders} cachefrag_core
  "${JANSSON_LIBRARY}" m)
