add_library(points STATIC "${SOURCES}/library.c")
find_package(cachefrag REQUIRED)
cachefrag_instrument(points)
