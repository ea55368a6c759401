cmake_minimum_required(VERSION 3.22)
project(points C CXX)

add_subdirectory(library)
find_package(cachefrag 0.1 REQUIRED)

# Gets the runtime through the instrumented library.
add_executable(partly "${SOURCES}/main.c")
target_link_libraries(partly points cachefrag::header)

configure_file("${SOURCES}/main.c" main.cpp COPYONLY)
configure_file("${SOURCES}/library.c" library.cpp COPYONLY)
file(WRITE "${PROJECT_BINARY_DIR}/ignore list" "src:*library.cpp\n")
add_executable(with_options main.cpp library.cpp)
target_include_directories(with_options PRIVATE "${SOURCES}")
cachefrag_instrument(with_options NO_SAMPLING STATIC_RUNTIME
  IGNORELIST "${PROJECT_BINARY_DIR}/ignore list")

install(TARGETS partly)
