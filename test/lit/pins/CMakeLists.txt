add_library(show_pins MODULE Inputs/show_pins.cpp)
target_link_libraries(show_pins PRIVATE cachefrag_records cachefrag_core)
use_clang_headers(show_pins)
set_target_properties(show_pins PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/bin")
