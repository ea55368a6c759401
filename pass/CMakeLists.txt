include_directories(.)
add_folder_targets(folders "^pass(/|$)")

# One shared object is both the Clang plugin and the pass plugin.
add_library(cachefrag_plugin MODULE)
target_link_libraries(cachefrag_plugin PRIVATE ${folders})
set_target_properties(cachefrag_plugin PROPERTIES OUTPUT_NAME cachefrag-plugin PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}")

# What the plugin knows about structs, for `cachefrag apply`. It is an archive, so that a program
# gets only the parts that it calls.
list(FILTER folders EXCLUDE REGEX "^pass_ir")
add_library(cachefrag_records STATIC)
target_link_libraries(cachefrag_records PRIVATE ${folders} PUBLIC clang_headers)
target_include_directories(cachefrag_records PUBLIC .)
