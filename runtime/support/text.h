/* Text that grows in an arena. */
#ifndef CF_SUPPORT_TEXT_H
#define CF_SUPPORT_TEXT_H

#include "support/arena.h"

#include <stdarg.h>

/* Starts as {.arena = arena}; `bytes` is NUL-terminated once anything was appended. */
struct cf_text {
  struct cf_arena *arena;
  char *bytes;
  size_t size_bytes, capacity_bytes;
};

/* Returns the end of the text, with room for this many bytes and a NUL. */
char *cf_text_reserve(struct cf_text *text, size_t more_bytes);

void cf_text_append(struct cf_text *text, const char *bytes, size_t size_bytes);

__attribute__((format(printf, 2, 0))) void cf_text_vprintf(struct cf_text *text, const char *format,
                                                           va_list arguments);

__attribute__((format(printf, 2, 3))) void cf_text_printf(struct cf_text *text, const char *format,
                                                          ...);

__attribute__((format(printf, 2, 3))) char *cf_format(struct cf_arena *arena, const char *format,
                                                      ...);

#endif
