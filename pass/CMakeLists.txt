# What the plugin and `cachefrag apply` both know about structs.
file(GLOB record_sources CONFIGURE_DEPENDS frontend/record_description.cpp frontend/pins/*.cpp)
add_library(cachefrag_records STATIC ${record_sources})
target_include_directories(cachefrag_records PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(cachefrag_records PUBLIC clang_headers)

# One shared object is both the Clang plugin and the pass plugin.
file(GLOB plugin_sources CONFIGURE_DEPENDS *.cpp frontend/*.cpp ir/*.cpp)
list(REMOVE_ITEM plugin_sources ${record_sources})
add_library(cachefrag_plugin MODULE ${plugin_sources})
target_link_libraries(cachefrag_plugin PRIVATE cachefrag_records)
set_target_properties(cachefrag_plugin PROPERTIES OUTPUT_NAME cachefrag-plugin PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${CACHEFRAG_PRIVATE_DIR}")
