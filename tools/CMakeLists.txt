include_directories(.)
add_folder_targets(common_folders "^tools/common")

add_subdirectory(driver)
add_subdirectory(cachefrag)
add_subdirectory(apply)
