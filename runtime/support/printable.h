/* Users' names and paths, made harmless to print. */
#ifndef CF_SUPPORT_PRINTABLE_H
#define CF_SUPPORT_PRINTABLE_H

#include "support/arena.h"

/* `text`, or a copy in which control characters and bytes that are not UTF-8 are spelt \xNN. */
const char *cf_printable(struct cf_arena *arena, const char *text);

#endif
