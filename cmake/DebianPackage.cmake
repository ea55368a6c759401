# `cpack` in the build folder makes a .deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cachefrag project" CACHE STRING "Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION
  "Counts and samples the accesses to every struct field, reports which layouts
waste cache lines or cause false sharing, and writes the patch that fixes them.
This build is for Clang ${CACHEFRAG_CLANG_MAJOR}.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# dpkg-shlibdeps finds the libraries that are linked. The rest is run or loaded when needed: the
# compiler, llvm-symbolizer, libunwind and patch.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${CACHEFRAG_CLANG_MAJOR}, llvm-${CACHEFRAG_CLANG_MAJOR}, libunwind8, patch")
include(CPack)
