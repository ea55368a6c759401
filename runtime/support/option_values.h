/* Values that are written alike in CACHEFRAG_OPTIONS and on the commands' lines. */
#ifndef CF_SUPPORT_OPTION_VALUES_H
#define CF_SUPPORT_OPTION_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Digits, perhaps followed by K or M for binary multiples. The text needs no NUL. */
bool cf_parse_number(const char *text, size_t size_bytes, uint32_t *number);

enum cf_color { CF_COLOR_AUTO, CF_COLOR_ALWAYS, CF_COLOR_NEVER };

/* False if TERM says that escape sequences would show as they are. */
bool cf_terminal_takes_escapes(void);

/* CF_COLOR_AUTO gives colour on a terminal, unless TERM or NO_COLOR forbids it. */
bool cf_wants_color(enum cf_color choice, bool is_terminal);

#endif
