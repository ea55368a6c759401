/* Users' names and paths as words of a command for sh. */
#ifndef CF_SUPPORT_SHELL_H
#define CF_SUPPORT_SHELL_H

#include "support/arena.h"

/* The text as one word, in quotes. */
const char *cf_shell_quoted(struct cf_arena *arena, const char *text);

/* The same for a command that people read, so with quotes only where they are needed. */
const char *cf_shell_word(struct cf_arena *arena, const char *text);

#endif
