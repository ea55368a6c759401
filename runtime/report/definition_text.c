#include "report/definition_text.h"

#include <inttypes.h>
#include <string.h>

enum { INDENT_COLUMNS = 7, MEMBER_INDENT_COLUMNS = 9, SHOWN_LINES = 3, TEXT_COLUMNS = 60 };

/* Where the name goes in a type: inside `(*)`, else before the first `[`, else at the end. */
static size_t name_position(const char *type) {
  size_t depth = 0;
  size_t at = 0;
  for (; type[at] && (depth || type[at] != '['); at++) {
    depth += (size_t)(type[at] == '<') - (depth && type[at] == '>');
    if (!depth && type[at] == '(' && (type[at + 1] == '*' || type[at + 1] == '&'))
      return at + strcspn(type + at, ")[");
  }
  return at;
}

const char *cf_declaration(struct cf_arena *arena, const char *type, const char *name) {
  size_t at = name_position(type);
  bool needs_space = at && !strchr("*& ", type[at - 1]);
  return cf_format(arena, "%.*s%s%s%s", (int)at, type, needs_space ? " " : "", name, type + at);
}

static const char *shown_member(const struct cf_printer *printer, const struct cf_struct *record,
                                uint32_t index) {
  const struct cf_member *member = &record->members[index];
  if (member->flags & CF_MEMBER_UNNAMED)
    return cf_format(printer->arena, "unsigned : %" PRIu64 ";", member->size_bits);
  const char *name = cf_shown(printer, member->name, TEXT_COLUMNS);
  if (member->flags & CF_MEMBER_ANONYMOUS)
    return cf_format(printer->arena, "%s { /* %s and the rest */ };",
                     member->flags & CF_MEMBER_UNION ? "union" : "struct", name);
  struct cf_field_range range = cf_fields_of_members(record, index, index);
  if (range.first == range.end)
    return NULL;
  const struct cf_field *field = &record->fields[range.first];
  return cf_format(
      printer->arena, "%s%s;",
      cf_declaration(printer->arena, cf_shown(printer, field->type, TEXT_COLUMNS), name),
      field->bit_width ? cf_format(printer->arena, " : %u", field->bit_width) : "");
}

/* Declarations side by side, broken only between them. */
struct lines {
  const struct cf_printer *printer;
  size_t columns;
  uint32_t count;
};

static void add_item(struct lines *lines, const char *item) {
  struct cf_text *out = lines->printer->out;
  if (lines->printer->full || lines->columns + 1 + cf_columns(item) > CF_PAGE_COLUMNS) {
    lines->columns = MEMBER_INDENT_COLUMNS - 1;
    lines->count++;
    cf_text_printf(out, "\n%*s", (int)lines->columns, "");
  }
  cf_text_printf(out, " %s", item);
  lines->columns += 1 + cf_columns(item);
}

static void print_definition(const struct cf_printer *printer, const struct cf_struct *record,
                             const char *head, const uint32_t *members, uint32_t count,
                             const char *added_member, uint64_t size_bytes) {
  struct lines lines = {printer, INDENT_COLUMNS + cf_columns(head), 1};
  cf_text_printf(printer->out, "%*s%s", INDENT_COLUMNS, "", head);
  uint32_t shown = 0;
  for (; shown < count && (printer->full || lines.count < SHOWN_LINES || shown + 1 == count);
       shown++) {
    const char *member = shown_member(printer, record, members[shown]);
    if (member)
      add_item(&lines, member);
  }
  if (shown < count)
    add_item(&lines, cf_format(printer->arena, "/* and %u more */", count - shown));
  if (added_member)
    add_item(&lines, added_member);
  const char *end =
      cf_format(printer->arena, "}; /* %s */", cf_counted(printer->arena, size_bytes, "byte"));
  if (printer->full)
    cf_text_printf(printer->out, "\n%*s%s", INDENT_COLUMNS, "", end);
  else
    add_item(&lines, end);
  cf_text_printf(printer->out, "\n");
}

void cf_print_split_definitions(const struct cf_printer *printer, const struct cf_struct *record,
                                const struct cf_split_plan *split) {
  struct cf_arena *arena = printer->arena;
  const char *name = cf_shown(printer, record->name, TEXT_COLUMNS);
  bool is_identifier = !strpbrk(name, ":<( ");
  const char *cold = is_identifier ? cf_format(arena, "struct %s_cold", name) : "struct cold_part";
  print_definition(printer, record, cf_format(arena, "%s %s {", cf_struct_keyword(record), name),
                   split->hot_members, split->hot_member_count, cf_format(arena, "%s *cold;", cold),
                   split->hot_bytes);
  print_definition(printer, record, cf_format(arena, "%s {", cold), split->cold_members,
                   split->cold_member_count, NULL, split->cold_bytes);
}
