# What the plugin and `cachefrag apply` both know about structs.
file(GLOB record_sources CONFIGURE_DEPENDS frontend/record_description.cpp frontend/pins/*.cpp)
add_library(cachefrag_records STATIC ${record_sources})
target_include_directories(cachefrag_records PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(cachefrag_records PUBLIC clang_headers)
