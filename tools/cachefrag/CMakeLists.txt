find_library(JANSSON_LIBRARY jansson REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cachefrag ${sources})
target_compile_definitions(cachefrag PRIVATE "CACHEFRAG_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(cachefrag PRIVATE cachefrag_core "${JANSSON_LIBRARY}" m)

file(GLOB page_sources CONFIGURE_DEPENDS html/*)
add_custom_command(OUTPUT page.c DEPENDS ${page_sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=page.c -P "${CMAKE_CURRENT_SOURCE_DIR}/html/embed.cmake")
target_sources(cachefrag PRIVATE page.c)
