#include "report/suggestion_text.h"

#include "analysis/layout/layout.h"
#include "report/spelling/paths.h"

#include <inttypes.h>
#include <limits.h>

enum { ORDER_INDENT_COLUMNS = 7, SHOWN_BYTES = 560, NAME_COLUMNS = 60, SHOWN_LIMITS = 2 };

struct order {
  const struct cf_printer *printer;
  struct cf_text text;
  uint64_t line;
};

static void add_item(struct order *order, const char *item, uint64_t offset_bytes) {
  uint64_t line = offset_bytes / order->printer->report->analysis.cache.line_bytes;
  const char *separator = line > order->line ? " | " : ", ";
  cf_text_printf(&order->text, "%s%s", order->text.size_bytes ? separator : "", item);
  order->line = line > order->line ? line : order->line;
}

static void add_padding(struct order *order, uint32_t size_bytes, uint64_t end_bytes) {
  if (size_bytes)
    add_item(order, cf_format(order->printer->arena, "(pad:%u)", size_bytes),
             end_bytes > size_bytes ? end_bytes - size_bytes : 0);
}

static const char *shown_member(const struct cf_printer *printer, const struct cf_member *member) {
  const char *name = cf_shown(printer, member->name, NAME_COLUMNS);
  if (member->flags & CF_MEMBER_UNNAMED)
    return cf_format(printer->arena, ":%" PRIu64, member->size_bits);
  return member->flags & CF_MEMBER_ANONYMOUS ? cf_format(printer->arena, "{%s...}", name) : name;
}

static const char *shown_size(struct cf_arena *arena, const struct cf_struct *record,
                              const struct cf_suggestion *suggestion) {
  uint64_t size_bytes = suggestion->size_bytes;
  if (size_bytes == record->size_bytes)
    return "same size";
  bool grows = size_bytes > record->size_bytes;
  return cf_format(arena, "%s (%" PRIu64 " %s)", cf_counted(arena, size_bytes, "byte"),
                   grows ? size_bytes - record->size_bytes : record->size_bytes - size_bytes,
                   grows ? "more" : "fewer");
}

static void print_heading(const struct cf_printer *printer, const struct cf_struct *record,
                          const struct cf_suggestion *suggestion) {
  struct cf_text details = {.arena = printer->arena};
  uint64_t padding_bytes = cf_layout_padding_bytes(record, suggestion);
  cf_text_printf(&details, "%s", shown_size(printer->arena, record, suggestion));
  if (padding_bytes)
    cf_text_printf(&details, ", with %s of padding",
                   cf_counted(printer->arena, padding_bytes, "byte"));
  if (suggestion->align_bytes > record->align_bytes)
    cf_text_printf(&details, ", declared alignas(%u)", suggestion->align_bytes);
  CF_SAY(printer, "%sSuggested order%s, %s:", printer->color.good, printer->color.plain,
         details.bytes);
}

bool cf_is_edited_by_hand(struct cf_arena *arena, const struct cf_struct_analysis *entry) {
  uint32_t count = 0;
  const struct cf_pin *limits = cf_broken_edit_limits(arena, entry, &count);
  for (uint32_t i = 0; i < count; i++)
    if (limits[i].kind == CF_PIN_PREFIX && limits[i].last + 1 == entry->record->member_count)
      return true;
  return false;
}

static void print_edit_limits(const struct cf_printer *printer,
                              const struct cf_struct_analysis *entry) {
  const char *prefix = printer->report->options.strip_path_prefix;
  uint32_t count = 0;
  const struct cf_pin *limits = cf_broken_edit_limits(printer->arena, entry, &count);
  if (count)
    CF_SAY(printer, "`cachefrag apply` cannot %s:",
           cf_is_edited_by_hand(printer->arena, entry)
               ? "edit it, so make the change by hand"
               : "write this order, and may save less or nothing");
  for (uint32_t i = 0; i < cf_shown_count(printer, count, SHOWN_LIMITS); i++)
    cf_print_wrapped(
        printer, ORDER_INDENT_COLUMNS,
        cf_format(printer->arena, "%s (%s)",
                  cf_shown(printer, cf_with_short_path(printer->arena, prefix, limits[i].reason),
                           CF_PAGE_COLUMNS),
                  cf_shown_line(printer, &limits[i].place)));
}

void cf_print_suggestion(const struct cf_printer *printer, const struct cf_struct_analysis *entry) {
  const struct cf_struct *record = entry->record;
  const struct cf_suggestion *suggestion = entry->suggestion;
  struct order order = {.printer = printer, .text = {.arena = printer->arena}};
  print_heading(printer, record, suggestion);
  uint32_t shown = 0;
  for (; shown < record->member_count && (printer->full || order.text.size_bytes < SHOWN_BYTES);
       shown++) {
    const struct cf_placement *placement = &suggestion->placements[shown];
    const struct cf_member *member = &record->members[placement->member];
    add_padding(&order, placement->padding_before_bytes, placement->offset_bits / CHAR_BIT);
    if (!(member->flags & CF_MEMBER_BASE))
      add_item(&order, shown_member(printer, member), placement->offset_bits / CHAR_BIT);
  }
  if (shown < record->member_count)
    cf_text_printf(&order.text, " and %u more, which `cachefrag report --struct` lists",
                   record->member_count - shown);
  else
    add_padding(&order, suggestion->padding_after_bytes, suggestion->size_bytes);
  cf_print_wrapped(printer, ORDER_INDENT_COLUMNS, order.text.bytes ? order.text.bytes : "");
  if (suggestion->may_slow_sweeps)
    CF_SAY(printer, "Time this order before you keep it: %s.", CF_SWEEP_WARNING);
  print_edit_limits(printer, entry);
  if (record->exported_by)
    CF_SAY(printer, "This changes an ABI: a shared library exports %s (%s), which reaches it.",
           cf_shown(printer, record->exported_by->name, NAME_COLUMNS),
           cf_shown_line(printer, &record->exported_by->place));
}
