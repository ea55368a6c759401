/* What the parts of a text report share: colours, and how numbers, names and places are spelt.
 * No floating-point number goes through printf, whose decimal point is the host's locale's. */
#ifndef CF_REPORT_PRINTER_H
#define CF_REPORT_PRINTER_H

#include "report/report.h"
#include "report/stacks/evidence.h"

enum { CF_PAGE_COLUMNS = 100, CF_INDENT_COLUMNS = 3 };

/* Escape sequences, or empty strings. */
struct cf_palette {
  const char *bold, *faint, *bad, *good, *hot, *plain;
};

struct cf_printer {
  struct cf_arena *arena;
  struct cf_text *out;
  const struct cf_report *report;
  struct cf_palette color;
  struct cf_evidence evidence;
  const uint32_t *ranks; /* of the report's structs, from 1, where they are in another order */
  bool full;             /* nothing is folded or cut short */
};

struct cf_palette cf_palette_for(bool color);

/* 9999, 12K, 4.0M, 560M. */
const char *cf_rounded(struct cf_arena *arena, uint64_t count);

/* 512 bytes, 9.2 KiB, 17 MiB. */
const char *cf_shown_bytes(struct cf_arena *arena, uint64_t bytes);

/* 12%, or <1% for a share that would round to nothing. */
const char *cf_percent(struct cf_arena *arena, double share);

/* `part` as a share of `whole`, at most 1. */
double cf_share(uint64_t part, uint64_t whole);

/* 4.0. */
const char *cf_one_decimal(struct cf_arena *arena, double value);

/* "1 byte", "2 bytes". */
const char *cf_counted(struct cf_arena *arena, uint64_t count, const char *noun);

/* Characters, not counting colour sequences. */
size_t cf_columns(const char *text);

/* `text` and then spaces, up to `columns`. */
const char *cf_padded(struct cf_arena *arena, const char *text, size_t columns);

/* A user's text, harmless, and unless the report is full cut to `columns` with "...". */
const char *cf_shown(const struct cf_printer *printer, const char *text, size_t columns);

/* "book.c:88", and "match book.c:88". */
const char *cf_shown_line(const struct cf_printer *printer, const struct cf_place *place);
const char *cf_shown_place(const struct cf_printer *printer, const struct cf_place *place);

/* "a, b, c and 4 more". */
const char *cf_shown_fields(const struct cf_printer *printer, const struct cf_struct *record,
                            const uint32_t *fields, uint32_t count, uint32_t most);

/* `most`, or all of `count` if there are no more or the report is full. */
uint32_t cf_shown_count(const struct cf_printer *printer, uint32_t count, uint32_t most);

/* Prints a paragraph, indented and broken at spaces to fit the page. */
void cf_print_wrapped(const struct cf_printer *printer, size_t indent_columns, const char *text);

/* The same for an item of a list, whose later lines are indented further. */
void cf_print_hanging(const struct cf_printer *printer, size_t indent_columns, const char *text);

#define CF_SAY(printer, ...)                                                                       \
  cf_print_wrapped(printer, CF_INDENT_COLUMNS, cf_format((printer)->arena, __VA_ARGS__))

#endif
