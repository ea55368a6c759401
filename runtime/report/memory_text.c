#include "report/memory_text.h"

#include "support/numbers.h"

#define LEAST_SHOWN_SHARE 0.02
/* Of the program's misses, for the lists of the lines and blocks outside structs. */
#define LEAST_LISTED_SHARE_OF_MISSES 0.1
/* A difference within this many standard errors may come from the sampling alone. */
#define NOISE_STANDARD_ERRORS 3

enum {
  SHOWN_SITES = 2,
  SHOWN_OTHER_SITES = 4,
  LISTED_STRUCTS = 10,
  NAME_COLUMNS = 32,
  /* The quarters of a run are shown where one's working set is this many times another's. */
  NOTABLE_QUARTER_RATIO = 3,
};

/* ---- Working sets ---- */

enum level { L1, L2, L3, MEMORY, UNKNOWN };

static uint64_t cache_bytes(const struct cf_analysis *analysis, enum level level) {
  if (level == L1)
    return analysis->cache.size_bytes;
  return level == L2 ? analysis->memory.l2_bytes : analysis->memory.l3_bytes;
}

/* The largest known cache that is too small, or UNKNOWN. */
static enum level outgrown_level(const struct cf_analysis *analysis, uint64_t bytes) {
  enum level outgrown = UNKNOWN;
  for (enum level level = L1; level <= L3; level++)
    if (cache_bytes(analysis, level) && cache_bytes(analysis, level) < bytes)
      outgrown = level;
  return outgrown;
}

static enum level holding_level(const struct cf_analysis *analysis,
                                struct cf_footprint_estimate size) {
  enum level outgrown = outgrown_level(analysis, size.bytes);
  if (outgrown == L3)
    return MEMORY;
  enum level next = outgrown == UNKNOWN ? L1 : outgrown + 1;
  return size.is_lower_bound || !cache_bytes(analysis, next) ? UNKNOWN : next;
}

const char *cf_level_that_holds(const struct cf_analysis *analysis,
                                const struct cf_working_set *set) {
  static const char *const names[] = {"l1", "l2", "l3", "memory", NULL};
  return names[holding_level(analysis, set->whole)];
}

/* "about 3.4 MiB, which fits in L3 (32 MiB) but not in L2 (1.0 MiB)". */
static const char *shown_working_set(const struct cf_printer *printer,
                                     struct cf_footprint_estimate size) {
  struct cf_arena *arena = printer->arena;
  const struct cf_analysis *analysis = &printer->report->analysis;
  struct cf_text text = {.arena = arena};
  cf_text_printf(&text, "%s %s", size.is_lower_bound ? "at least" : "about",
                 cf_shown_bytes(arena, size.bytes));
  enum level holding = holding_level(analysis, size);
  enum level outgrown = outgrown_level(analysis, size.bytes);
  if (holding <= L3)
    cf_text_printf(&text, ", which fits in L%u (%s)", holding + 1,
                   cf_shown_bytes(arena, cache_bytes(analysis, holding)));
  if (outgrown != UNKNOWN)
    cf_text_printf(&text, "%s L%u (%s)", holding <= L3 ? " but not in" : ", more than",
                   outgrown + 1, cf_shown_bytes(arena, cache_bytes(analysis, outgrown)));
  return text.bytes;
}

/* Empty unless the run has phases or the report is full, and where a quarter had no samples. */
static const char *shown_quarters(const struct cf_printer *printer,
                                  const struct cf_working_set *set) {
  struct cf_text text = {.arena = printer->arena};
  uint64_t least_bytes = UINT64_MAX;
  uint64_t most_bytes = 0;
  for (int i = 0; i < CF_RUN_QUARTERS; i++) {
    struct cf_footprint_estimate size = set->quarters[i];
    if (size.is_lower_bound && !size.bytes)
      return "";
    cf_text_printf(&text, "%s%s%s",
                   i ? ", " : " By quarters of the run: ", size.is_lower_bound ? "over " : "",
                   cf_shown_bytes(printer->arena, size.bytes));
    least_bytes = size.is_lower_bound ? least_bytes : CF_MIN(least_bytes, size.bytes);
    most_bytes = CF_MAX(most_bytes, size.bytes);
  }
  cf_text_printf(&text, ".");
  return printer->full || most_bytes / NOTABLE_QUARTER_RATIO > least_bytes ? text.bytes : "";
}

/* ---- The whole program ---- */

/* Only objects in memory that the census does not see, as from mmap, can outgrow the heap. */
static void print_unseen_arenas(const struct cf_printer *printer) {
  const struct cf_profile *profile = printer->report->analysis.profile;
  for (uint32_t i = 0; i < profile->struct_count; i++) {
    const struct cf_struct_census *own = profile->structs[i].census;
    if (own && own->arena_objects && own->peak.bytes / 2 > profile->census->peak.bytes) {
      CF_SAY(printer, "Arenas that come from mmap or from plain code do not count as heap.");
      return;
    }
  }
}

void cf_print_memory(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  const struct cf_census *census = analysis->profile->census;
  if (!analysis->struct_count)
    return;
  if (!census) {
    CF_SAY(printer, "Memory was not measured: that needs sampling, and a build newer than 0.1.");
    return;
  }
  const char *requested = cf_shown_bytes(printer->arena, census->peak.requested_bytes);
  const char *taken = cf_shown_bytes(printer->arena, census->peak.bytes);
  if (census->peak.requested_bytes)
    CF_SAY(printer, "%s heap peaks at %s%s.%s",
           analysis->profile->process_count > 1 ? "The largest" : "The", requested,
           strcmp(requested, taken) == 0 ? ""
                                         : cf_format(printer->arena, ", or %s with %s's overhead",
                                                     taken, cf_allocator_name(census->allocator)),
           census->is_incomplete ? " Many allocations could not be noted, so it may be far off."
                                 : "");
  print_unseen_arenas(printer);
  const struct cf_working_set *set = &analysis->memory.working_set;
  if (set->whole.bytes)
    CF_SAY(printer, "The working set is %s.%s", shown_working_set(printer, set->whole),
           shown_quarters(printer, set));
}

/* "main list.c:12, by malloc". */
static const char *shown_site(const struct cf_printer *printer,
                              const struct cf_allocation_site *site) {
  return cf_format(printer->arena, "%s, by %s%s", cf_shown_place(printer, &site->place),
                   cf_shown(printer, site->allocator, NAME_COLUMNS),
                   site->kind == CF_ALLOCATED_BY_ARENA ? " (an arena)" : "");
}

static void print_other_sites(const struct cf_printer *printer, const struct cf_census *census) {
  uint32_t count = cf_shown_count(printer, census->other_site_count, SHOWN_OTHER_SITES);
  for (uint32_t i = 0; i < count; i++) {
    const struct cf_allocation_site *site = &census->other_sites[i];
    if (cf_share(site->use.bytes, census->peak.bytes) < LEAST_SHOWN_SHARE)
      break;
    if (i == 0) {
      cf_text_printf(printer->out, "\n");
      CF_SAY(printer, "At the peak, these blocks held arenas or no known struct:");
    }
    cf_text_printf(printer->out, "   %9s in %s\n", cf_shown_bytes(printer->arena, site->use.bytes),
                   shown_site(printer, site));
  }
}

void cf_print_memory_list(const struct cf_printer *printer) {
  struct cf_arena *arena = printer->arena;
  const struct cf_analysis *analysis = &printer->report->analysis;
  uint32_t most = printer->report->options.max_structs;
  uint32_t count = 0;
  size_t name_columns = strlen("struct");
  for (; count < CF_MIN(analysis->struct_count, most ? most : LISTED_STRUCTS) &&
         analysis->structs[count].record->census;
       count++)
    name_columns =
        CF_MAX(name_columns,
               cf_columns(cf_shown(printer, analysis->structs[count].record->name, NAME_COLUMNS)));
  if (count)
    cf_text_printf(printer->out, "\n%s    #  %s objects    at peak working set  allocated by%s\n",
                   printer->color.faint, cf_padded(arena, "struct", name_columns),
                   printer->color.plain);
  for (uint32_t i = 0; i < count; i++) {
    const struct cf_struct_analysis *entry = &analysis->structs[i];
    const struct cf_struct_census *census = entry->record->census;
    struct cf_footprint_estimate size = entry->working_set.whole;
    cf_text_printf(
        printer->out, "%5u  %s %7s %10s %11s  %s\n", i + 1,
        cf_padded(arena, cf_shown(printer, entry->record->name, NAME_COLUMNS), name_columns),
        cf_rounded(arena, census->peak.objects), cf_shown_bytes(arena, census->peak.bytes),
        size.bytes ? cf_format(arena, "%s%s", size.is_lower_bound ? ">" : "",
                               cf_shown_bytes(arena, size.bytes))
                   : "-",
        cf_shown(printer, census->sites[0].allocator, NAME_COLUMNS));
  }
  print_other_sites(printer, analysis->profile->census);
}

static void print_unowned_lines(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  double share = cf_share(analysis->unowned_misses, analysis->misses);
  if (share < LEAST_LISTED_SHARE_OF_MISSES || printer->full)
    return;
  CF_SAY(printer, "%s misses (%s of the program's) are on memory of no known struct:",
         cf_rounded(printer->arena, analysis->unowned_misses), cf_percent(printer->arena, share));
  for (uint32_t i = 0; i < CF_MIN(analysis->unowned_site_count, SHOWN_OTHER_SITES); i++) {
    const struct cf_site_misses *line = &analysis->unowned_sites[i];
    const struct cf_site *site = &analysis->profile->sites[line->site];
    if (i && cf_share(line->misses, analysis->unowned_misses) < LEAST_SHOWN_SHARE)
      break;
    cf_text_printf(printer->out, "   %6s in %s", cf_rounded(printer->arena, line->misses),
                   cf_shown_place(printer, &site->place));
    if (*site->variable)
      cf_text_printf(printer->out, site->kind == CF_SITE_ARGUMENT ? ", by %s" : ", on %s",
                     cf_shown(printer, site->variable, NAME_COLUMNS));
    cf_text_printf(printer->out, "\n");
  }
}

static void print_block_misses(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  const struct cf_block_misses *blocks = analysis->memory.block_misses;
  uint32_t count = 0;
  uint64_t misses = 0;
  while (count < CF_MIN(analysis->memory.block_miss_count, SHOWN_OTHER_SITES) &&
         cf_share(blocks[count].misses, analysis->misses) >= LEAST_SHOWN_SHARE)
    misses = cf_add_saturating(misses, blocks[count++].misses);
  if (printer->full || cf_share(misses, analysis->misses) < LEAST_LISTED_SHARE_OF_MISSES)
    return;
  CF_SAY(printer, "Outside structs, the blocks that miss most were allocated here:");
  for (uint32_t i = 0; i < count; i++)
    cf_text_printf(printer->out, "   %6s in %s\n", cf_rounded(printer->arena, blocks[i].misses),
                   shown_site(printer, blocks[i].site));
}

void cf_print_unowned_misses(const struct cf_printer *printer) {
  print_unowned_lines(printer);
  print_block_misses(printer);
}

/* ---- One struct ---- */

/* The samples show far more lines than the census's objects could lie on. */
static bool has_uncounted_objects(const struct cf_printer *printer,
                                  const struct cf_struct_analysis *entry) {
  enum { LEAST_EXCESS = 8 };
  const struct cf_heap_use *peak = &entry->record->census->peak;
  double most_bytes =
      (double)peak->bytes + (double)peak->objects * printer->report->analysis.cache.line_bytes;
  return (double)entry->working_set.whole.bytes > LEAST_EXCESS * most_bytes;
}

void cf_print_struct_memory(const struct cf_printer *printer,
                            const struct cf_struct_analysis *entry) {
  struct cf_arena *arena = printer->arena;
  const struct cf_struct_census *census = entry->record->census;
  if (census && has_uncounted_objects(printer, entry))
    CF_SAY(printer, "The census saw only %s at a time, in %s, and may have missed others.",
           cf_counted(arena, census->peak.objects, "object"),
           cf_shown_bytes(arena, census->peak.bytes));
  else if (census && census->peak.objects == 1)
    CF_SAY(printer, "At its peak, 1 object takes %s of the heap.",
           cf_shown_bytes(arena, census->peak.bytes));
  else if (census)
    CF_SAY(printer, "At their peak, %s objects take %s of the heap, %s each.",
           cf_rounded(arena, census->peak.objects), cf_shown_bytes(arena, census->peak.bytes),
           cf_shown_bytes(
               arena, cf_whole_number((double)census->peak.bytes / (double)census->peak.objects)));
  if (entry->has_misses && entry->working_set.whole.bytes)
    CF_SAY(printer, "Its working set is %s.%s",
           shown_working_set(printer, entry->working_set.whole),
           printer->full ? shown_quarters(printer, &entry->working_set) : "");
}

void cf_print_allocation_sites(const struct cf_printer *printer, const struct cf_struct *record) {
  const struct cf_struct_census *census = record->census;
  for (uint32_t i = 0; census && i < cf_shown_count(printer, census->site_count, SHOWN_SITES);
       i++) {
    double share = cf_share(census->sites[i].use.bytes, census->peak.bytes);
    if (i == 0 || share >= LEAST_SHOWN_SHARE || printer->full)
      cf_text_printf(printer->out, "   %-11s %4s in %s\n", i ? "" : "Allocated",
                     cf_percent(printer->arena, share), shown_site(printer, &census->sites[i]));
  }
}

const char *cf_shown_memory_change(const struct cf_printer *printer,
                                   const struct cf_heap_use *before,
                                   const struct cf_heap_use *after) {
  struct cf_arena *arena = printer->arena;
  double rise = (double)after->bytes - (double)before->bytes;
  double variance = (double)before->error_bytes * (double)before->error_bytes +
                    (double)after->error_bytes * (double)after->error_bytes;
  const char *verdict = rise == 0 ? "no change" : "new";
  if (rise != 0 && before->bytes)
    verdict =
        cf_format(arena, "%c%s%%", rise > 0 ? '+' : '-',
                  cf_one_decimal(arena, 100 * (rise > 0 ? rise : -rise) / (double)before->bytes));
  if (rise * rise > NOISE_STANDARD_ERRORS * NOISE_STANDARD_ERRORS * variance)
    verdict = cf_format(arena, "%s%s%s", rise > 0 ? printer->color.bad : printer->color.good,
                        verdict, printer->color.plain);
  else if (rise != 0)
    verdict = cf_format(arena, "%s, within the noise", verdict);
  return cf_format(arena, "%s -> %s (%s)", cf_shown_bytes(arena, before->bytes),
                   cf_shown_bytes(arena, after->bytes), verdict);
}
