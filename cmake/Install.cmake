# The installed tree. Its parts find one another by relative paths, so its layout is fixed and it
# can be moved as a whole.
set(programs cachefrag cachefrag-cc cachefrag-c++)
set(private_parts cachefrag_plugin cachefrag_shared cachefrag_static cachefrag-apply)
install(TARGETS ${programs} DESTINATION bin)
install(TARGETS ${private_parts} DESTINATION lib/cachefrag)
install(PROGRAMS "${CACHEFRAG_PRIVATE_DIR}/instrument" DESTINATION lib/cachefrag)
if(CACHEFRAG_CROSS_TARGET)
  # The Debian package leaves them out, since it could not name the libraries that they need.
  install(TARGETS cross_shared cross_static DESTINATION "lib/cachefrag/${CACHEFRAG_CROSS_TARGET}"
    COMPONENT cross)
  list(APPEND private_parts cross_shared cross_static)
endif()
install(DIRECTORY "${CACHEFRAG_PRIVATE_DIR}/bin" "${CACHEFRAG_PRIVATE_DIR}/include"
  DESTINATION lib/cachefrag)
install(DIRECTORY include/cachefrag DESTINATION include)

# The CMake package works from the build tree too.
include(CMakePackageConfigHelpers)
set(package_dir "${PROJECT_BINARY_DIR}/lib/cmake/cachefrag")
configure_file(cmake/package/cachefrag-config.cmake.in "${package_dir}/cachefrag-config.cmake" @ONLY)
configure_file(cmake/package/replace-compiler "${package_dir}/replace-compiler" COPYONLY)
write_basic_package_version_file("${package_dir}/cachefrag-config-version.cmake"
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${package_dir}" DESTINATION lib/cmake USE_SOURCE_PERMISSIONS)

install(DIRECTORY docs/ DESTINATION share/doc/cachefrag/docs)
install(FILES README.md DESTINATION share/doc/cachefrag)
install(FILES LICENSE DESTINATION share/doc/cachefrag RENAME copyright)

# All that is installed, without the tests.
add_custom_target(product)
add_dependencies(product ${programs} ${private_parts} manual)
