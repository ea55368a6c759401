#include "support/shell.h"

#include "support/text.h"

#include <string.h>

const char *cf_shell_quoted(struct cf_arena *arena, const char *text) {
  struct cf_text quoted = {.arena = arena};
  cf_text_printf(&quoted, "'");
  for (; *text; text++)
    cf_text_printf(&quoted, *text == '\'' ? "'\\%c'" : "%c", *text);
  cf_text_printf(&quoted, "'");
  return quoted.bytes;
}

const char *cf_shell_word(struct cf_arena *arena, const char *text) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:";
  return *text && !text[strspn(text, plain)] ? text : cf_shell_quoted(arena, text);
}
