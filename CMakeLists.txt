cmake_minimum_required(VERSION 3.22)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include(ChooseClang)
project(cachefrag VERSION 0.2.0 DESCRIPTION "Cache-fragmentation sanitizer for C and C++"
  LANGUAGES C CXX)

include(BuildSettings)
include(ClangLibraries)
include(PrecompiledHeaders)
include(CrossTarget)
include(FolderTargets)
include(TestTools)

add_subdirectory(runtime)
add_subdirectory(pass)
add_subdirectory(tools)
add_subdirectory(share)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()

include(Install)
include(DebianPackage)
