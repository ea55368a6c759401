#include "report/printer.h"

#include "report/spelling/names.h"
#include "report/spelling/paths.h"
#include "support/numbers.h"
#include "support/printable.h"

#include <inttypes.h>

enum {
  LARGEST_EXACT_COUNT = 9999,
  NAME_COLUMNS = 40,
  FUNCTION_COLUMNS = 60,
  PATH_COLUMNS = 200,
  HANGING_COLUMNS = 4,
  ESCAPE = '\033'
};

struct cf_palette cf_palette_for(bool color) {
  if (!color)
    return (struct cf_palette){"", "", "", "", "", ""};
  return (struct cf_palette){.bold = "\033[1m",
                             .faint = "\033[2m",
                             .bad = "\033[1;31m",
                             .good = "\033[1;32m",
                             .hot = "\033[33m",
                             .plain = "\033[0m"};
}

const char *cf_one_decimal(struct cf_arena *arena, double value) {
  uint64_t tenths = value > 0 ? (uint64_t)(CF_MIN(value, 1e18) * 10 + 0.5) : 0;
  return cf_format(arena, "%" PRIu64 ".%" PRIu64, tenths / 10, tenths % 10);
}

/* Two or three digits, the gap, and the letter for a power of `base`. */
static const char *scaled(struct cf_arena *arena, uint64_t count, double base, const char *gap) {
  const char *letter = "KMGTPE";
  double value = (double)count / base;
  for (; value >= 999.5; letter++)
    value /= base;
  if (value < 9.95)
    return cf_format(arena, "%s%s%c", cf_one_decimal(arena, value), gap, *letter);
  return cf_format(arena, "%u%s%c", (unsigned)(value + 0.5), gap, *letter);
}

const char *cf_rounded(struct cf_arena *arena, uint64_t count) {
  return count <= LARGEST_EXACT_COUNT ? cf_format(arena, "%" PRIu64, count)
                                      : scaled(arena, count, 1000, "");
}

const char *cf_shown_bytes(struct cf_arena *arena, uint64_t bytes) {
  return bytes < 1024 ? cf_counted(arena, bytes, "byte")
                      : cf_format(arena, "%siB", scaled(arena, bytes, 1024, " "));
}

const char *cf_percent(struct cf_arena *arena, double share) {
  unsigned percent = share > 0 ? (unsigned)(CF_MIN(share, 1e6) * 100 + 0.5) : 0;
  return percent == 0 && share > 0 ? "<1%" : cf_format(arena, "%u%%", percent);
}

double cf_share(uint64_t part, uint64_t whole) {
  return part ? (double)part / (double)CF_MAX(part, whole) : 0;
}

const char *cf_counted(struct cf_arena *arena, uint64_t count, const char *noun) {
  return cf_format(arena, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

static size_t columns_of(const char *text, size_t size_bytes) {
  size_t columns = 0;
  bool in_sequence = false;
  for (size_t i = 0; i < size_bytes; i++) {
    in_sequence |= text[i] == ESCAPE;
    columns += !in_sequence && starts_character(text[i]);
    in_sequence &= text[i] != 'm';
  }
  return columns;
}

size_t cf_columns(const char *text) { return columns_of(text, strlen(text)); }

const char *cf_padded(struct cf_arena *arena, const char *text, size_t columns) {
  return cf_format(arena, "%s%*s", text, (int)(columns - CF_MIN(columns, cf_columns(text))), "");
}

/* Both ends are kept: qualified names and paths differ mostly at the end. */
const char *cf_shown(const struct cf_printer *printer, const char *text, size_t columns) {
  text = cf_printable(printer->arena, text);
  if (!printer->full)
    text = cf_short_name(printer->arena, text, columns);
  if (printer->full || cf_columns(text) <= columns)
    return text;
  size_t half_bytes = (columns - strlen("...")) / 2;
  const char *head_end = text + half_bytes;
  const char *tail = text + strlen(text) - half_bytes;
  while (!starts_character(*head_end))
    head_end--;
  while (!starts_character(*tail))
    tail++;
  return cf_format(printer->arena, "%.*s...%s", (int)(head_end - text), text, tail);
}

const char *cf_shown_line(const struct cf_printer *printer, const struct cf_place *place) {
  const char *prefix = printer->report->options.strip_path_prefix;
  const char *file =
      cf_shown(printer, cf_short_path(printer->arena, prefix, place->file), PATH_COLUMNS);
  if (!*file)
    return "(unknown line)";
  return place->line ? cf_format(printer->arena, "%s:%u", file, place->line) : file;
}

const char *cf_shown_place(const struct cf_printer *printer, const struct cf_place *place) {
  return cf_format(printer->arena, "%s%s%s", cf_shown(printer, place->function, FUNCTION_COLUMNS),
                   *place->function ? " " : "", cf_shown_line(printer, place));
}

uint32_t cf_shown_count(const struct cf_printer *printer, uint32_t count, uint32_t most) {
  return printer->full ? count : CF_MIN(count, most);
}

const char *cf_shown_fields(const struct cf_printer *printer, const struct cf_struct *record,
                            const uint32_t *fields, uint32_t count, uint32_t most) {
  struct cf_text list = {.arena = printer->arena};
  uint32_t shown_count = cf_shown_count(printer, count, count == most + 1 ? count : most);
  cf_text_append(&list, "", 0);
  for (uint32_t i = 0; i < shown_count; i++)
    cf_text_printf(&list, "%s%s", i ? ", " : "",
                   cf_shown(printer, record->fields[fields[i]].name, NAME_COLUMNS));
  if (shown_count < count)
    cf_text_printf(&list, " and %u more", count - shown_count);
  return list.bytes;
}

/* Prints as many words as fit the page, and returns the rest. */
static const char *print_line(const struct cf_printer *printer, size_t indent_columns,
                              const char *text) {
  size_t size_bytes = strcspn(text, " ");
  while (text[size_bytes]) {
    size_t longer_bytes = size_bytes + 1 + strcspn(text + size_bytes + 1, " ");
    if (indent_columns + columns_of(text, longer_bytes) > CF_PAGE_COLUMNS)
      break;
    size_bytes = longer_bytes;
  }
  cf_text_printf(printer->out, "%*s%.*s\n", (int)indent_columns, "", (int)size_bytes, text);
  return text + size_bytes + (text[size_bytes] == ' ');
}

void cf_print_wrapped(const struct cf_printer *printer, size_t indent_columns, const char *text) {
  while (*text)
    text = print_line(printer, indent_columns, text);
}

void cf_print_hanging(const struct cf_printer *printer, size_t indent_columns, const char *text) {
  cf_print_wrapped(printer, indent_columns + HANGING_COLUMNS,
                   print_line(printer, indent_columns, text));
}
