/* Command lines: read from response files and configuration files, and handed to a program. */
#ifndef CF_DRIVER_ARGUMENTS_H
#define CF_DRIVER_ARGUMENTS_H

#include "support/arena.h"

#include <stdbool.h>

/* Starts as {.arena = arena}. */
struct cf_arguments {
  struct cf_arena *arena;
  const char **items;
  size_t count;
};

void cf_arguments_add(struct cf_arguments *arguments, const char *argument);

/* Adds each of several strings. */
#define CF_ADD_ARGUMENTS(arguments, ...)                                                           \
  cf_arguments_add_until_null(arguments, (const char *const[]){__VA_ARGS__, NULL})
void cf_arguments_add_until_null(struct cf_arguments *arguments, const char *const *items);

void cf_arguments_add_all(struct cf_arguments *arguments, const struct cf_arguments *more);

/* Adds an argument or, for `@FILE`, those that Clang would read from the file. */
void cf_arguments_expand(struct cf_arguments *arguments, const char *argument);

/* Adds those that Clang would read from a file that --config names. False if it cannot be read. */
bool cf_arguments_add_configuration(struct cf_arguments *arguments, const char *path);

/* The words of either kind of file. They lie in the text, which is changed. */
struct cf_arguments cf_arguments_split(struct cf_arena *arena, char *text, bool is_configuration);

bool cf_has_byte_order_mark(const char *text);

/* A path from which the program that this process becomes can read the arguments. */
const char *cf_arguments_as_file(const struct cf_arguments *arguments);

/* Replaces this process. Arguments that the kernel finds too long go through a response file. */
_Noreturn void cf_execute(const char *program, const struct cf_arguments *arguments);

#endif
