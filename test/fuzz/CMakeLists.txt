# libFuzzer targets. CTest runs each briefly from fixed seeds; docs/internals/contributing.md says
# how to run them for longer.
set(fuzz_sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
get_target_property(core_sources cachefrag_core_sanitized SOURCES)
list(FILTER core_sources EXCLUDE REGEX "/report/stacks/symbol[^/]*$")
set(unit_dir "${PROJECT_SOURCE_DIR}/test/unit")

add_library(cachefrag_core_fuzzed STATIC ${core_sources} "${unit_dir}/saved_profile.c")
target_compile_options(cachefrag_core_fuzzed PUBLIC ${fuzz_sanitizers} -fsanitize=fuzzer-no-link -O1)
target_link_options(cachefrag_core_fuzzed PUBLIC ${fuzz_sanitizers} -fsanitize=fuzzer)
target_include_directories(cachefrag_core_fuzzed PUBLIC "${unit_dir}")
set_target_properties(cachefrag_core_fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set(seed_dir "${CMAKE_CURRENT_BINARY_DIR}/seeds")
add_executable(write_seeds write_seeds.c)
target_include_directories(write_seeds PRIVATE "${unit_dir}")
target_link_libraries(write_seeds PRIVATE unit_helpers)
add_custom_command(TARGET write_seeds POST_BUILD COMMAND write_seeds WORKING_DIRECTORY "${seed_dir}")

function(add_fuzzer name runs)
  file(MAKE_DIRECTORY "${seed_dir}/${name}")
  add_executable("${name}_fuzzer" "${name}_fuzzer.c")
  target_link_libraries("${name}_fuzzer" PRIVATE cachefrag_core_fuzzed)
  add_dependencies("${name}_fuzzer" write_seeds)
  # What a run finds goes to a new folder, so that the next run starts from the same seeds.
  add_test(NAME "fuzz.${name}" COMMAND sh -c "rm -rf \"$0\" && mkdir \"$0\" && exec \"$@\""
    "found_${name}" "$<TARGET_FILE:${name}_fuzzer>" -seed=1 "-runs=${runs}" "found_${name}"
    "${seed_dir}/${name}")
endfunction()
add_fuzzer(profile 1000)
file(COPY "${PROJECT_SOURCE_DIR}/test/profiles/" DESTINATION "${seed_dir}/profile"
  FILES_MATCHING PATTERN "*.profile")
add_fuzzer(options 20000)
add_fuzzer(arguments 20000)
set(driver_dir "${PROJECT_SOURCE_DIR}/tools/driver")
target_sources(arguments_fuzzer PRIVATE "${driver_dir}/arguments.c" "${driver_dir}/system.c")
target_include_directories(arguments_fuzzer PRIVATE "${driver_dir}")
file(COPY "${PROJECT_SOURCE_DIR}/test/lit/driver/Inputs/quoted.rsp"
  DESTINATION "${seed_dir}/arguments")
