/* What the drivers need from the operating system. */
#ifndef CF_DRIVER_SYSTEM_H
#define CF_DRIVER_SYSTEM_H

#include "support/text.h"

#include <stdbool.h>

/* Prints an error as Clang does, and exits with Clang's status. */
__attribute__((format(printf, 1, 2))) _Noreturn void cf_driver_fail(const char *format, ...);

/* Append all that is left to read. On false, errno says why. */
bool cf_append_descriptor(struct cf_text *text, int descriptor);
bool cf_append_file(struct cf_text *text, const char *path);

/* Returns a path at which the program that this process becomes finds `content`. Nothing is left
 * on disk. */
const char *cf_inherited_file(const struct cf_text *content);

/* The real path of the program that a process runs ("self", or its id), or null. */
char *cf_program_path(struct cf_arena *arena, const char *process);

#endif
