#include "support/option_values.h"

#include <stdlib.h>
#include <string.h>

bool cf_parse_number(const char *text, size_t size_bytes, uint32_t *number) {
  const char *end = text + size_bytes;
  uint64_t multiple = 1;
  if (size_bytes && (end[-1] == 'K' || end[-1] == 'k'))
    multiple = 1 << 10;
  else if (size_bytes && (end[-1] == 'M' || end[-1] == 'm'))
    multiple = 1 << 20;
  end -= multiple > 1;
  if (text == end)
    return false;

  uint64_t value = 0;
  for (; text < end; text++) {
    if (*text < '0' || *text > '9')
      return false;
    value = value * 10 + (uint64_t)(*text - '0') * multiple;
    if (value > UINT32_MAX)
      return false;
  }
  *number = (uint32_t)value;
  return true;
}

bool cf_terminal_takes_escapes(void) {
  const char *terminal = secure_getenv("TERM");
  return !terminal || strcmp(terminal, "dumb") != 0;
}

bool cf_wants_color(enum cf_color choice, bool is_terminal) {
  if (choice != CF_COLOR_AUTO)
    return choice == CF_COLOR_ALWAYS;
  const char *no_color = secure_getenv("NO_COLOR");
  return is_terminal && cf_terminal_takes_escapes() && !(no_color && *no_color);
}
