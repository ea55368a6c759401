#include "report/pin_text.h"

#include "analysis/layout/layout.h"
#include "analysis/result/pins.h"
#include "report/spelling/paths.h"
#include "support/numbers.h"
#include "support/printable.h"

enum { SHOWN_REASONS = 3, FULLY_SHOWN_REASONS = 8, SHOWN_FIELDS = 4 };

struct pin_list {
  struct cf_pin *pins;
  uint32_t count;
};

/* "in place: a, b". */
static const char *shown_effect(const struct cf_printer *printer, const struct cf_struct *record,
                                const struct cf_pin *pin) {
  static const char *const effects[CF_PIN_KIND_COUNT] = {[CF_PIN_PREFIX] = "in place",
                                                         [CF_PIN_BLOCK] = "together",
                                                         [CF_PIN_ORDER] = "in order",
                                                         [CF_PIN_LAST] = "last",
                                                         [CF_PIN_BARRIER] = "as a barrier"};
  if (pin->kind == CF_PIN_SIZE)
    return "in size: fields may move";
  uint32_t count = 0;
  const uint32_t *fields = cf_pinned_fields(printer->arena, record, pin, &count);
  const char *names =
      count ? cf_shown_fields(printer, record, fields, count, SHOWN_FIELDS) : "start";
  if (count > 1 && count == record->field_count)
    names = "all fields";
  return cf_format(printer->arena, "%s: %s", effects[pin->kind], names);
}

static void print_group(const struct cf_printer *printer, const struct cf_struct *record,
                        const struct cf_pin_group *group) {
  const struct cf_pin *pin = group->pin;
  const char *reason =
      cf_with_short_path(printer->arena, printer->report->options.strip_path_prefix, pin->reason);
  const char *text =
      cf_format(printer->arena, "Pinned %s; %s%s", shown_effect(printer, record, pin),
                pin->is_doubt ? "a doubt: " : "",
                cf_describe_pin_group(printer->arena, group,
                                      cf_shown(printer, reason, (size_t)2 * CF_PAGE_COLUMNS),
                                      *pin->place.file ? cf_shown_line(printer, &pin->place) : ""));
  cf_print_hanging(printer, CF_INDENT_COLUMNS, text);
}

static bool implies(const struct cf_pin *pin, const struct cf_pin *other) {
  return (pin->kind == CF_PIN_PREFIX && other->kind != CF_PIN_SIZE && other->last <= pin->last) ||
         (pin->kind == other->kind && pin->first == other->first && pin->last == other->last);
}

/* Prints the strongest reasons, and returns how many pins that leaves out. */
static uint32_t print_groups(const struct cf_printer *printer, const struct cf_struct *record,
                             struct pin_list list, bool skips_implied) {
  const struct cf_pin *shown[FULLY_SHOWN_REASONS];
  uint32_t most = printer->full ? FULLY_SHOWN_REASONS : SHOWN_REASONS;
  uint32_t shown_count = 0;
  uint32_t left_count = list.count;
  uint32_t group_count = 0;
  const struct cf_pin_group *groups =
      cf_group_pins(printer->arena, list.pins, list.count, &group_count);
  for (uint32_t i = 0; i < group_count && shown_count < most; i++) {
    bool is_implied = false;
    for (uint32_t k = 0; skips_implied && k < shown_count; k++)
      is_implied |= implies(shown[k], groups[i].pin);
    if (is_implied)
      continue;
    print_group(printer, record, &groups[i]);
    shown[shown_count++] = groups[i].pin;
    left_count -= groups[i].pin_count;
  }
  return left_count;
}

static void print_other_pins(const struct cf_printer *printer, const struct cf_struct *record,
                             struct pin_list list) {
  uint32_t left_count = print_groups(printer, record, list, !printer->full);
  if (left_count)
    CF_SAY(printer, "It has %s%s.", cf_counted(printer->arena, left_count, "more pin"),
           printer->full ? ", which --format=json lists" : "");
}

/* `--unpin` matches the end of a path, which an absolute one never has as `../`. */
static const char *path_to_unpin(const struct cf_printer *printer, const char *file) {
  const char *path =
      cf_short_path(printer->arena, printer->report->options.strip_path_prefix, file);
  return *file == '/' && strncmp(path, "../", strlen("../")) == 0 ? path + strlen("../") : path;
}

static void print_cost(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                       struct pin_list in_the_way) {
  struct cf_arena *arena = printer->arena;
  uint64_t misses = cf_saving_without_pins(entry);
  CF_SAY(printer,
         "%sWithout these pins%s, a new layout would avoid %s misses (%s of the program's):",
         printer->color.bold, printer->color.plain, cf_rounded(arena, misses),
         cf_percent(arena, cf_share(misses, printer->report->analysis.misses)));
  uint32_t left_count = print_groups(printer, entry->record, in_the_way, false);
  if (left_count)
    CF_SAY(printer, "%s %s in the way.", cf_counted(arena, left_count, "more pin"),
           left_count == 1 ? "is" : "are");
  for (uint32_t i = 0; i < in_the_way.count; i++)
    in_the_way.pins[i].place.file = path_to_unpin(printer, in_the_way.pins[i].place.file);
  CF_SAY(printer, "If the program does not depend on them, try:");
  cf_text_printf(printer->out, "       cachefrag apply %s %s\n",
                 cf_printable(arena, cf_unpin_options(arena, entry->record, in_the_way.pins,
                                                      in_the_way.count)),
                 cf_profile_words(arena, printer->report));
}

void cf_print_pins(const struct cf_printer *printer, const struct cf_struct_analysis *entry) {
  const struct cf_struct *record = entry->record;
  const bool *is_broken =
      entry->unpinned_layout ? cf_layout_broken_pins(printer->arena, record, entry->unpinned_layout)
                             : NULL;
  struct pin_list in_the_way = {0};
  struct pin_list others = {0};
  for (uint32_t i = 0; i < record->pin_count; i++) {
    struct pin_list *list = is_broken && is_broken[i] ? &in_the_way : &others;
    CF_APPEND(printer->arena, list->pins, list->count, record->pins[i]);
  }
  if (record->suppressed_pin_count)
    CF_SAY(printer, "A suppression sets aside %s.",
           cf_counted(printer->arena, record->suppressed_pin_count, "pin"));
  print_other_pins(printer, record, others);
  if (in_the_way.count)
    print_cost(printer, entry, in_the_way);
}
