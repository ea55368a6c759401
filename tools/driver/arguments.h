/* Command lines: read from response files, and handed to a program. */
#ifndef CF_DRIVER_ARGUMENTS_H
#define CF_DRIVER_ARGUMENTS_H

#include "support/arena.h"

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

/* Replaces this process. Arguments that the kernel finds too long go through a response file. */
_Noreturn void cf_execute(const char *program, const struct cf_arguments *arguments);

#endif
