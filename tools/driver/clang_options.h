/* As much of Clang's command line as it takes to tell whether a command links. */
#ifndef CF_DRIVER_CLANG_OPTIONS_H
#define CF_DRIVER_CLANG_OPTIONS_H

#include <stdbool.h>

/* Whether the following argument is the option's value, as in `-o FILE`. */
bool cf_option_takes_next(const char *option);

bool cf_option_stops_before_link(const char *option);

/* Whether it makes the linker write another object file. */
bool cf_linker_option_is_partial(const char *option);

/* Whether it makes the linker take the libraries that follow from archives, or not. */
bool cf_linker_option_is_static(const char *option);
bool cf_linker_option_is_dynamic(const char *option);

/* Clang precompiles a header, and does not link it. `language` is that of `-x`, or null. */
bool cf_input_is_header(const char *path, const char *language);

/* Where the runtime for this target triple would lie: "" for the machine's own, or the name of a
 * subfolder. Null if there can be none. */
const char *cf_runtime_folder_for(const char *triple);

#endif
