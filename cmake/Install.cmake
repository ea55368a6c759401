# The installed tree. Its parts find one another by relative paths, so its layout is fixed and it
# can be moved as a whole.
set(programs cachefrag cachefrag-cc cachefrag-c++)
set(private_parts cachefrag_plugin cachefrag_shared cachefrag_static cachefrag-apply)
add_custom_target(product)
foreach(part IN LISTS programs private_parts)
  if(NOT TARGET "${part}")
    continue()
  endif()
  add_dependencies(product "${part}")
  # LLVM's libraries need not be on the loader's path.
  set_target_properties("${part}" PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(part IN_LIST programs)
    install(TARGETS "${part}" DESTINATION bin)
  else()
    install(TARGETS "${part}" DESTINATION lib/cachefrag)
  endif()
endforeach()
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

install(DIRECTORY share/ DESTINATION share)
install(DIRECTORY docs/ DESTINATION share/doc/cachefrag/docs)
install(FILES README.md DESTINATION share/doc/cachefrag)
install(FILES LICENSE DESTINATION share/doc/cachefrag RENAME copyright)
