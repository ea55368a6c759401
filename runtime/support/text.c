#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *cf_text_reserve(struct cf_text *text, size_t more_bytes) {
  size_t needed_bytes = text->size_bytes + more_bytes + 1;
  if (!text->bytes || needed_bytes > text->capacity_bytes) {
    text->capacity_bytes = needed_bytes + text->size_bytes;
    char *larger = cf_arena_array(text->arena, text->capacity_bytes, 1);
    if (text->bytes)
      memcpy(larger, text->bytes, text->size_bytes);
    text->bytes = larger;
  }
  return text->bytes + text->size_bytes;
}

void cf_text_append(struct cf_text *text, const char *bytes, size_t size_bytes) {
  char *end = cf_text_reserve(text, size_bytes);
  memcpy(end, bytes, size_bytes);
  end[size_bytes] = '\0';
  text->size_bytes += size_bytes;
}

void cf_text_vprintf(struct cf_text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, arguments);
  size_t size_bytes = length < 0 ? 0 : (size_t)length;
  (void)vsnprintf(cf_text_reserve(text, size_bytes), size_bytes + 1, format, again);
  text->size_bytes += size_bytes;
  va_end(again);
}

void cf_text_printf(struct cf_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  cf_text_vprintf(text, format, arguments);
  va_end(arguments);
}

char *cf_format(struct cf_arena *arena, const char *format, ...) {
  struct cf_text text = {.arena = arena};
  va_list arguments;
  va_start(arguments, format);
  cf_text_vprintf(&text, format, arguments);
  va_end(arguments);
  return text.bytes;
}
