#include "report/proposal_text.h"

#include "report/definition_text.h"
#include "report/memory_text.h"
#include "support/numbers.h"

#include <inttypes.h>

#define LEAST_SHOWN_SHARE 0.01

enum { SHOWN_FIELDS = 6, NAME_COLUMNS = 60 };

static const char *sharing_remedy(const struct cf_finding *finding) {
  if (finding->scope == CF_SHARING_ONE_OBJECT)
    return "keep apart what different threads write";
  if (finding->is_array_pinned)
    return "move the threads' slots out of it";
  return finding->scope == CF_SHARING_ARRAY_NEIGHBOURS ? "give each element its own cache line"
                                                       : "give each object its own cache line";
}

static const char *remedy(const struct cf_finding *finding) {
  switch (finding->kind) {
  case CF_FINDING_FALSE_SHARING:
    return sharing_remedy(finding);
  case CF_FINDING_SPLIT:
    return finding->split_by_hand && !finding->split_by_hand->cold_member_count
               ? "give each field its own array"
               : "move its cold fields out";
  case CF_FINDING_SHRINK:
    return finding->order ? "close its holes" : "trim a field to reach a smaller size";
  case CF_FINDING_POOL:
    return "allocate it from a pool";
  case CF_FINDING_ALIGN:
    return "align its arrays";
  case CF_FINDING_EMBED:
    return "embed the object behind its pointer";
  default:
    return "reorder its fields";
  }
}

const char *cf_remedies(struct cf_arena *arena, const struct cf_struct_analysis *entry) {
  static const struct {
    enum cf_finding_kind kind;
    const char *verb;
  } steps[] = {{CF_FINDING_HOT_COLD, "reorder"}, {CF_FINDING_SHRINK, "shrink"},
               {CF_FINDING_POOL, "pool"},        {CF_FINDING_ALIGN, "align"},
               {CF_FINDING_SPLIT, "split"},      {CF_FINDING_EMBED, "embed"}};
  if (entry->findings[0].kind == CF_FINDING_FALSE_SHARING)
    return remedy(entry->findings);
  const struct cf_finding *first = NULL;
  struct cf_text verbs = {.arena = arena};
  const char *last_verb = NULL;
  for (size_t i = 0; i < CF_LENGTH(steps); i++) {
    const struct cf_finding *finding = cf_find_finding(entry, steps[i].kind);
    if (!finding)
      continue;
    if (last_verb)
      cf_text_printf(&verbs, "%s%s", verbs.size_bytes ? ", " : "", last_verb);
    first = first ? first : finding;
    last_verb = steps[i].verb;
  }
  return verbs.size_bytes ? cf_format(arena, "%s and %s", verbs.bytes, last_verb) : remedy(first);
}

const char *cf_obstacle_text(struct cf_arena *arena, const struct cf_attempt *attempt) {
  static const char *const texts[] = {
      [CF_OBSTACLE_NONE] = "",
      [CF_OBSTACLE_PINNED] = "its pins forbid it",
      [CF_OBSTACLE_HOLDER_PINNED] = "a struct that embeds it depends on its size",
      [CF_OBSTACLE_THREADS] = "threads could come to share its lines",
      [CF_OBSTACLE_NO_CENSUS] = "its allocations were not seen",
      [CF_OBSTACLE_EMBEDDED] = "its objects lie inside others",
      [CF_OBSTACLE_IN_NODES] = "a standard container allocates its nodes",
      [CF_OBSTACLE_FEW_OBJECTS] = "few of its objects were seen on the heap",
      [CF_OBSTACLE_VARYING_SIZE] = "its objects vary in size",
      [CF_OBSTACLE_NO_BETTER_ORDER] = "no order is clearly better",
      [CF_OBSTACLE_NO_HOLES] = "no order is smaller",
      [CF_OBSTACLE_SAME_SIZE_CLASS] = "it would stay in the allocator's size class",
      [CF_OBSTACLE_NO_COLD_FIELDS] = "too little of it is cold",
      [CF_OBSTACLE_NOT_ALLOCATED_ALONE] = "it lies in arrays or pools already",
      [CF_OBSTACLE_OWN_ALIGNMENT] = "its allocations ask for an alignment",
      [CF_OBSTACLE_NOT_IN_ARRAYS] = "it does not lie in arrays",
      [CF_OBSTACLE_SHORT_ARRAYS] = "it lies in many short arrays",
      [CF_OBSTACLE_SIZE_FITS_NO_LINE] = "its size does not suit a line",
      [CF_OBSTACLE_POOL_LOCK] = "threads would wait for a pool's lock",
      [CF_OBSTACLE_USED_WITH_NEIGHBOURS] = "a pool would part it from data that is used with it",
      [CF_OBSTACLE_OTHER_PHASES] = "a pool would share no memory with other phases of the run",
      [CF_OBSTACLE_SMALL_GAIN] = "it would gain too little",
      [CF_OBSTACLE_LOSS] = "it would cost more than it saves"};
  bool has_figure =
      attempt->saved_share >= LEAST_SHOWN_SHARE || attempt->saved_share <= -LEAST_SHOWN_SHARE;
  if (has_figure && attempt->saved_share < 0)
    return cf_format(arena, "it would add %s to its misses",
                     cf_percent(arena, -attempt->saved_share));
  if (has_figure && attempt->obstacle == CF_OBSTACLE_SMALL_GAIN)
    return cf_format(arena, "it would save %s of its misses, and little time",
                     cf_percent(arena, attempt->saved_share));
  return texts[attempt->obstacle];
}

void cf_print_attempts(const struct cf_printer *printer, const struct cf_struct_analysis *entry) {
  struct cf_text text = {.arena = printer->arena};
  for (int kind = 0; kind < CF_FINDING_KIND_COUNT; kind++)
    if (entry->attempts[kind].obstacle != CF_OBSTACLE_NONE)
      cf_text_printf(&text, "%s%s (%s)", text.size_bytes ? "; " : "",
                     kind == CF_FINDING_HOT_COLD ? "reorder"
                                                 : cf_finding_kind_name((enum cf_finding_kind)kind),
                     cf_obstacle_text(printer->arena, &entry->attempts[kind]));
  if (text.size_bytes)
    CF_SAY(printer, "Tried in vain: %s.", text.bytes);
}

/* " That saves 20% of the time and 3.0M misses, and costs 1.5 MiB.", or nothing. */
static const char *shown_gain(const struct cf_printer *printer, const struct cf_finding *finding,
                              const char *opening) {
  struct cf_arena *arena = printer->arena;
  const struct cf_analysis *analysis = &printer->report->analysis;
  const char *savings[3];
  size_t count = 0;
  if (analysis->timing == CF_TIMING_MEASURED && finding->time_saving >= LEAST_SHOWN_SHARE)
    savings[count++] = cf_format(arena, "%s of the time", cf_percent(arena, finding->time_saving));
  if (cf_share(finding->avoidable_misses, analysis->misses) >= LEAST_SHOWN_SHARE)
    savings[count++] = cf_format(arena, "%s misses", cf_rounded(arena, finding->avoidable_misses));
  if (finding->bytes_saving >= CF_LEAST_SHOWN_BYTES)
    savings[count++] = cf_shown_bytes(arena, (uint64_t)finding->bytes_saving);
  if (!count)
    return "";
  struct cf_text text = {.arena = arena};
  cf_text_printf(&text, " %s saves %s", opening, savings[0]);
  for (size_t i = 1; i < count; i++)
    cf_text_printf(&text, "%s%s", i + 1 < count ? ", " : " and ", savings[i]);
  if (finding->bytes_saving <= -CF_LEAST_SHOWN_BYTES)
    cf_text_printf(&text, ", and costs %s",
                   cf_shown_bytes(arena, (uint64_t)-finding->bytes_saving));
  return cf_format(arena, "%s.", text.bytes);
}

/* One finding's paragraph. It opens with a verb, and ends with what the change saves. */
static void say(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                const struct cf_finding *finding, const char *verb, const char *rest) {
  bool includes_others = finding->kind == CF_FINDING_SPLIT &&
                         (entry->suggestion || cf_find_finding(entry, CF_FINDING_POOL) ||
                          cf_find_finding(entry, CF_FINDING_ALIGN));
  CF_SAY(printer, "%s%s%s %s.%s", printer->color.good, verb, printer->color.plain, rest,
         shown_gain(printer, finding, includes_others ? "In place of the above, that" : "That"));
}

static const char *shown_trim(const struct cf_printer *printer, const struct cf_struct *record,
                              const struct cf_trim *trim) {
  struct cf_text text = {.arena = printer->arena};
  if (trim->unread_field_count)
    cf_text_printf(&text, "without %s, which this run never read",
                   cf_shown_fields(printer, record, trim->unread_fields, trim->unread_field_count,
                                   SHOWN_FIELDS));
  for (uint32_t i = 0; i < trim->narrowed_field_count; i++) {
    const struct cf_field *field = &record->fields[trim->narrowed_fields[i]];
    cf_text_printf(&text, "%swith %s in %" PRIu64 " bits", text.size_bytes ? ", and " : "",
                   cf_shown(printer, field->name, NAME_COLUMNS), field->size_bytes * 8 / 2);
  }
  return cf_format(printer->arena, "%s %s%s", cf_counted(printer->arena, trim->size_bytes, "byte"),
                   text.bytes, trim->narrowed_field_count ? ", if the values fit" : "");
}

static void print_shrink(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                         const struct cf_finding *finding) {
  const struct cf_struct *record = entry->record;
  struct cf_arena *arena = printer->arena;
  const char *trim = finding->trim ? shown_trim(printer, record, finding->trim) : "";
  if (!finding->order) {
    say(printer, entry, finding, "Shrink", cf_format(arena, "it by hand to %s", trim));
    return;
  }
  say(printer, entry, finding, "Shrink",
      cf_format(arena, "it to %s with that order",
                cf_counted(arena, entry->suggestion->size_bytes, "byte")));
  if (finding->trim)
    CF_SAY(printer, "By hand it could go down to %s.", trim);
}

/* An allocator of the C++ library runs the destructors, so its arena is no obstacle. */
static bool lies_in_arenas(const struct cf_struct *record) {
  const struct cf_struct_census *census = record->census;
  return census && census->arena_objects > census->peak.objects / 2 &&
         strcmp(census->sites[0].allocator, "std::allocator") != 0;
}

bool cf_is_split_by_hand(const struct cf_struct *record) {
  return record->whole_loads || lies_in_arenas(record);
}

static void print_split(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                        const struct cf_finding *finding) {
  const struct cf_struct *record = entry->record;
  const struct cf_split_plan *split = cf_split_of(finding);
  if (!split->cold_member_count) {
    say(printer, entry, finding, "Split",
        "it by hand into an array for each field, since each sweep uses few of them");
    return;
  }
  const char *how = split->form == CF_SPLIT_ARRAY ? "and keep them after the array's elements"
                                                  : "and allocate the hot parts from a pool";
  if (finding->split_by_hand)
    how = "by hand, and allocate them on first use, since few objects use them";
  say(printer, entry, finding, "Split", cf_format(printer->arena, "off the cold fields, %s", how));
  cf_print_split_definitions(printer, record, split);
  if (split->suits_first_use && !finding->split_by_hand)
    CF_SAY(printer, "Few objects ever read the cold part, so it could be allocated on first use.");
  if (split->suits_array_per_field)
    CF_SAY(printer, "Each sweep uses few hot fields, so an array for each would be better still.");
  if (record->whole_loads)
    CF_SAY(printer, "It is copied whole %s times, and each copy needs a cold part of its own.",
           cf_rounded(printer->arena, record->whole_loads));
  if (lies_in_arenas(record))
    CF_SAY(printer,
           "The objects lie in the program's own arena, where their cold parts must go too.");
  if (!finding->split_by_hand && cf_is_split_by_hand(record))
    CF_SAY(printer, "So `cachefrag apply` cannot split it: make the change by hand.");
}

static void print_pool(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                       const struct cf_finding *finding) {
  say(printer, entry, finding, "Pool",
      cf_format(printer->arena, "its objects %u bytes apart, in blocks aligned to %u; now %s",
                finding->pool->slot_bytes, finding->pool->align_bytes,
                finding->pool->are_scattered ? "other data lies between them"
                                             : "each has a block of its own"));
}

static void print_align(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                        const struct cf_finding *finding) {
  const struct cf_struct *record = entry->record;
  struct cf_arena *arena = printer->arena;
  const struct cf_align_plan *align = finding->align;
  const char *growth = "";
  if (align->size_bytes > record->size_bytes)
    growth = cf_format(arena, ", and declare it alignas(%u), which makes it %s", align->align_bytes,
                       cf_counted(arena, align->size_bytes, "byte"));
  say(printer, entry, finding, "Align",
      cf_format(arena, "its arrays to %u bytes%s; now %s of its visits fetch a line too many",
                align->align_bytes, growth, cf_percent(arena, align->straddling_share)));
}

static void print_embed(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                        const struct cf_finding *finding) {
  const struct cf_struct *record = entry->record;
  const struct cf_struct *target =
      &printer->report->analysis.profile->structs[finding->embed->target_index];
  say(printer, entry, finding, "Embed",
      cf_format(printer->arena,
                "%s %s in place of the pointer %s, by hand, for %s in all; the samples reach it "
                "in no other way, and each step to it is a second wait",
                cf_struct_keyword(target), cf_shown(printer, target->name, NAME_COLUMNS),
                cf_shown_fields(printer, record, finding->fields, finding->field_count, 1),
                cf_counted(printer->arena, finding->embed->size_bytes, "byte")));
}

static bool has_threads(const struct cf_profile *profile) {
  for (uint32_t i = 1; i < profile->burst_count; i++)
    if (profile->bursts[i].process == profile->bursts[i - 1].process &&
        profile->bursts[i].header.thread != profile->bursts[i - 1].header.thread)
      return true;
  return false;
}

void cf_print_proposals(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                        bool with_sites) {
  const struct cf_finding *shrink = cf_find_finding(entry, CF_FINDING_SHRINK);
  const struct cf_finding *pool = cf_find_finding(entry, CF_FINDING_POOL);
  const struct cf_finding *align = cf_find_finding(entry, CF_FINDING_ALIGN);
  const struct cf_finding *split = cf_find_finding(entry, CF_FINDING_SPLIT);
  const struct cf_finding *embed = cf_find_finding(entry, CF_FINDING_EMBED);
  if (shrink)
    print_shrink(printer, entry, shrink);
  if (pool)
    print_pool(printer, entry, pool);
  if (align)
    print_align(printer, entry, align);
  if (split)
    print_split(printer, entry, split);
  if ((pool || (split && split->split && split->split->form == CF_SPLIT_SINGLE)) &&
      has_threads(printer->report->analysis.profile))
    CF_SAY(printer, "If threads write their own objects, give each thread blocks of its own.");
  if (with_sites && (pool || align || split))
    cf_print_allocation_sites(printer, entry->record);
  if (embed)
    print_embed(printer, entry, embed);
}
