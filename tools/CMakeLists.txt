add_subdirectory(driver)
add_subdirectory(cachefrag)
add_subdirectory(apply)
