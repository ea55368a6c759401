#include "support/printable.h"

#include "support/text.h"

#include <stdbool.h>
#include <stdint.h>

/* Terminals act on controls, and reorder the line around bidirectional overrides. */
static bool is_printable(uint32_t code) {
  return code >= ' ' && (code < 0x7f || code > 0x9f) && (code < 0x2028 || code > 0x202e) &&
         (code < 0x2066 || code > 0x2069) && (code < 0xd800 || code > 0xdfff) && code <= 0x10ffff;
}

/* The size of the printable character at `text`, or 0. The C library's decoder will not do: it
 * follows the host's locale, and may call the host's malloc. */
static size_t printable_bytes(const char *text) {
  static const uint32_t smallest_code[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  if (bytes[0] < 0x80)
    return is_printable(bytes[0]);
  size_t size_bytes = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
  if (size_bytes < 2 || size_bytes > 4)
    return 0;
  uint32_t code = bytes[0] & (0x7fU >> size_bytes);
  for (size_t i = 1; i < size_bytes; i++) {
    if ((bytes[i] & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (bytes[i] & 0x3f);
  }
  return code >= smallest_code[size_bytes] && is_printable(code) ? size_bytes : 0;
}

const char *cf_printable(struct cf_arena *arena, const char *text) {
  struct cf_text copy = {.arena = arena};
  for (;;) {
    const char *end = text;
    for (size_t step = printable_bytes(end); step; step = printable_bytes(end))
      end += step;
    if (!*end && !copy.bytes)
      return text;
    cf_text_append(&copy, text, (size_t)(end - text));
    if (!*end)
      return copy.bytes;
    cf_text_printf(&copy, "\\x%02x", (unsigned char)*end);
    text = end + 1;
  }
}
