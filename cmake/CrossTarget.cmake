# Sets CACHEFRAG_CROSS_TARGET if the runtime is to be built for AArch64 as well.
option(CACHEFRAG_AARCH64 "Also build the runtime for --target=aarch64-linux-gnu" OFF)
set(CACHEFRAG_CROSS_TARGET "")
if(CACHEFRAG_AARCH64 AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  include(CheckLinkerFlag)
  if(NOT CACHEFRAG_LINKS_AARCH64)
    unset(CACHEFRAG_LINKS_AARCH64 CACHE) # the toolchain may have been installed since
  endif()
  set(CMAKE_REQUIRED_FLAGS --target=aarch64-linux-gnu)
  check_linker_flag(C --target=aarch64-linux-gnu CACHEFRAG_LINKS_AARCH64)
  unset(CMAKE_REQUIRED_FLAGS)
  if(CACHEFRAG_LINKS_AARCH64)
    set(CACHEFRAG_CROSS_TARGET aarch64-linux-gnu)
  else()
    message(WARNING "The compiler cannot link for aarch64-linux-gnu, so that runtime is left out. "
      "docs/install.md lists the packages.")
  endif()
endif()
