#include "analysis/memory/working_set.h"

#include "analysis/memory/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <float.h>

/* Memory is surveyed in pieces of several sizes: lines, pages, and ever larger regions. */
enum { LINES = 0, PAGES = 1, SCALE_COUNT = 6, PAGE_SHIFT = 12, SHIFT_PER_SCALE = 3 };

/* Bursts that meet a piece are counted up to this. */
enum { OFTEN = 3 };

struct piece {
  uint32_t last_burst, times;
  uint32_t first_meeter;         /* of a line: an index of the survey's site_lines */
  uint32_t line_count;           /* of a page that one burst met */
  uint32_t first_page, end_page; /* of a region: the span of what was met in it */
};

/* Of one group's lines, those that one site met first. */
struct site_lines {
  uint32_t group;
  uint32_t lines_by_times[OFTEN + 1];
};

/* Of one struct's pieces of one size, or of all. */
struct meetings {
  uint32_t pieces_by_times[OFTEN + 1];
  uint32_t overlapping_burst_count, last_overlapping_burst;
  uint32_t once_met_line_count;     /* of pages: the lines in those that one burst met */
  uint32_t spanned_page_count;      /* of regions: the sum of their spans */
  uint32_t burst_count, last_burst; /* of lines: the bursts that met any */
  double unmet_count;               /* an estimate */
};

struct survey {
  struct cf_arena scratch;
  const struct cf_trace *trace;
  uint32_t lines_per_sample, burst_count;
  struct cf_map piece_indices, site_indices;
  struct piece *pieces;
  struct site_lines *site_lines;
  uint32_t piece_count, site_count;
  struct meetings (*meetings)[SCALE_COUNT];
};

static uint32_t shift_of(const struct survey *survey, uint32_t scale) {
  return scale == LINES ? survey->trace->line_shift
                        : PAGE_SHIFT + (scale - PAGES) * SHIFT_PER_SCALE;
}

static uint32_t site_lines_of(struct survey *survey, uint32_t group, uint32_t site) {
  uint32_t *index =
      cf_map_entry(&survey->scratch, &survey->site_indices, (uint64_t)group << 32 | site);
  if (*index == CF_MAP_ABSENT) {
    *index = survey->site_count;
    CF_APPEND(&survey->scratch, survey->site_lines, survey->site_count,
              (struct site_lines){.group = group});
  }
  return *index;
}

/* Moves a piece on from those that were met this many times. */
static void count_meeting(uint32_t by_times[OFTEN + 1], uint32_t times) {
  by_times[times] -= times != 0;
  by_times[times + 1]++;
}

static void count_line_in_page(struct meetings *pages, struct piece *page, uint32_t burst) {
  if (page->times == 0 || (page->times == 1 && page->last_burst == burst)) {
    page->line_count++;
    pages->once_met_line_count++;
  } else if (page->times == 1) {
    pages->once_met_line_count -= page->line_count;
  }
}

static void widen_span(struct meetings *regions, struct piece *region, uint32_t page) {
  regions->spanned_page_count -= region->end_page - region->first_page;
  region->first_page = region->end_page ? CF_MIN(region->first_page, page) : page;
  region->end_page = CF_MAX(region->end_page, page + 1);
  regions->spanned_page_count += region->end_page - region->first_page;
}

/* Bursts are numbered from 1. A line or page that adds nothing cannot change the regions either. */
static void meet(struct survey *survey, uint32_t group, uint32_t site, uint64_t address,
                 uint32_t burst) {
  struct meetings *lines = &survey->meetings[group][LINES];
  lines->burst_count += lines->last_burst != burst;
  lines->last_burst = burst;
  for (uint32_t scale = LINES; scale < SCALE_COUNT; scale++) {
    uint64_t key =
        ((uint64_t)group * SCALE_COUNT + scale) << 32 | address >> shift_of(survey, scale);
    uint32_t *index = cf_map_entry(&survey->scratch, &survey->piece_indices, key);
    if (*index == CF_MAP_ABSENT) {
      *index = survey->piece_count;
      CF_APPEND(
          &survey->scratch, survey->pieces, survey->piece_count,
          (struct piece){.first_meeter = scale == LINES ? site_lines_of(survey, group, site) : 0});
    }
    struct piece *piece = &survey->pieces[*index];
    struct meetings *meetings = &survey->meetings[group][scale];
    if (scale == PAGES)
      count_line_in_page(meetings, piece, burst);
    if (scale > PAGES)
      widen_span(meetings, piece, (uint32_t)(address >> PAGE_SHIFT));
    bool is_news = piece->times < OFTEN && piece->last_burst != burst;
    if (!is_news && scale <= PAGES)
      return;
    if (!is_news)
      continue;
    count_meeting(meetings->pieces_by_times, piece->times);
    if (scale == LINES)
      count_meeting(survey->site_lines[piece->first_meeter].lines_by_times, piece->times);
    if (piece->times) {
      meetings->overlapping_burst_count += meetings->last_overlapping_burst != burst;
      meetings->last_overlapping_burst = burst;
    }
    piece->times++;
    piece->last_burst = burst;
  }
}

/* Chao's estimator. With hardly any piece met twice, it is the least that would explain that. */
static double unmet_count(const uint32_t by_times[OFTEN + 1]) {
  double once = by_times[1];
  return once * (once - 1) / (2 * (CF_MAX(by_times[2], MIN_OVERLAPPING_BURSTS) + 1.0));
}

/* Hot lines are soon met twice, and would hide how many cold ones were never met. One site's lines
 * are much more alike, so each site that has enough of them gets an estimate of its own. */
static void estimate_unmet_pieces(struct survey *survey, uint32_t group_count) {
  struct site_lines *rest = CF_NEW(&survey->scratch, struct site_lines, group_count);
  for (uint32_t i = 0; i < survey->site_count; i++) {
    const struct site_lines *own = &survey->site_lines[i];
    if (own->lines_by_times[2] >= MIN_OVERLAPPING_BURSTS) {
      survey->meetings[own->group][LINES].unmet_count += unmet_count(own->lines_by_times);
    } else {
      rest[own->group].lines_by_times[1] += own->lines_by_times[1];
      rest[own->group].lines_by_times[2] += own->lines_by_times[2];
    }
  }
  for (uint32_t group = 0; group < group_count; group++) {
    struct meetings *meetings = survey->meetings[group];
    meetings[LINES].unmet_count += unmet_count(rest[group].lines_by_times);
    for (uint32_t scale = PAGES; scale < SCALE_COUNT; scale++)
      meetings[scale].unmet_count = unmet_count(meetings[scale].pieces_by_times);
  }
}

static void survey_bursts(struct survey *survey, const struct cf_trace_burst *bursts,
                          uint32_t count) {
  const struct cf_trace *trace = survey->trace;
  cf_arena_release(&survey->scratch);
  *survey = (struct survey){.scratch = survey->scratch,
                            .trace = trace,
                            .lines_per_sample = survey->lines_per_sample,
                            .burst_count = count};
  survey->meetings =
      cf_arena_array(&survey->scratch, trace->profile->struct_count + 1, sizeof *survey->meetings);
  for (uint32_t burst = 0; burst < count; burst++)
    for (uint32_t i = bursts[burst].first; i < bursts[burst].end; i++) {
      const struct cf_touch *touch = &trace->touches[i];
      uint64_t address = (uint64_t)cf_block_address(trace, touch);
      if ((cf_mix(address >> trace->line_shift) >> 32) * survey->lines_per_sample >> 32)
        continue;
      uint32_t site = trace->timeline->moments[i].site;
      meet(survey, trace->profile->struct_count, site, address, burst + 1);
      struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS];
      for (uint32_t left = cf_touched_objects(trace, touch, objects); left--;)
        meet(survey, objects[left].struct_index, site, address, burst + 1);
    }
  estimate_unmet_pieces(survey, trace->profile->struct_count + 1);
}

/* What the pieces of one size say, in bytes. */
struct reading {
  double met_bytes, once_met_bytes;
  double all_bytes; /* DBL_MAX where too few pieces were met twice to tell */
};

/* An array may fill only a part of a region. The bursts fall short of each of its ends by about the
 * distance between two of them. */
static double spanned_bytes(const struct survey *survey, uint32_t group, uint32_t scale) {
  double burst_count = survey->meetings[group][LINES].burst_count;
  return (double)((uint64_t)survey->meetings[group][scale].spanned_page_count << PAGE_SHIFT) *
         (burst_count + 1) / (burst_count - 1);
}

static struct reading read_scale(const struct survey *survey, uint32_t group, uint32_t scale) {
  const struct meetings *meetings = &survey->meetings[group][scale];
  double piece_bytes = (double)((uint64_t)(scale == LINES ? survey->lines_per_sample : 1)
                                << shift_of(survey, scale));
  double once = meetings->pieces_by_times[1];
  double twice = meetings->pieces_by_times[2];
  double met = once + twice + meetings->pieces_by_times[OFTEN];
  struct reading reading = {met * piece_bytes, once * piece_bytes, DBL_MAX};
  if (meetings->overlapping_burst_count >= MIN_OVERLAPPING_BURSTS &&
      twice >= MIN_OVERLAPPING_BURSTS)
    reading.all_bytes = reading.met_bytes + piece_bytes * meetings->unmet_count *
                                                (survey->burst_count - 1) / survey->burst_count;
  else if (once * PIECES_PER_SINGLE_PIECE <= met &&
           survey->meetings[group][LINES].burst_count >= MIN_OVERLAPPING_BURSTS)
    reading.all_bytes = scale > PAGES ? spanned_bytes(survey, group, scale) : reading.met_bytes;
  return reading;
}

/* Most pages were met by one burst, and by many of their lines. Hot pages are full too, so only
 * those count. Each has one line by which it was found, and only the others stand for several. */
static bool looks_swept(const struct survey *survey, uint32_t group, struct reading pages) {
  const struct meetings *meetings = &survey->meetings[group][PAGES];
  double page_count = meetings->pieces_by_times[1];
  double line_count =
      page_count + (meetings->once_met_line_count - page_count) * survey->lines_per_sample;
  return pages.once_met_bytes * 2 > pages.met_bytes &&
         line_count * survey->trace->cache.line_bytes >= MIN_SWEPT_FULLNESS * pages.once_met_bytes;
}

static struct cf_footprint_estimate estimate(const struct survey *survey, uint32_t group) {
  struct reading lines = read_scale(survey, group, LINES);
  struct reading pages = read_scale(survey, group, PAGES);
  uint32_t least_lines =
      survey->lines_per_sample == 1 ? 1 : MIN_SAMPLED_LINES * survey->lines_per_sample;
  if (lines.met_bytes < (double)least_lines * survey->trace->cache.line_bytes)
    return (struct cf_footprint_estimate){0};
  double span_bytes = DBL_MAX;
  for (uint32_t scale = PAGES; scale < SCALE_COUNT; scale++)
    span_bytes = CF_MIN(span_bytes, read_scale(survey, group, scale).all_bytes);
  /* A sweep meets all of a page's lines at once, so they say little of the other pages. It takes
   * those to be as full. */
  double fullness = CF_MIN(lines.met_bytes / pages.met_bytes, 1);
  bool is_sweep = looks_swept(survey, group, pages);
  bool is_known = (is_sweep ? span_bytes : lines.all_bytes) < DBL_MAX;
  double bytes = is_sweep ? span_bytes * fullness : CF_MIN(lines.all_bytes, span_bytes);
  /* No more lines can have been used than were fetched. */
  bytes = CF_MIN(bytes, survey->trace->misses * survey->trace->cache.line_bytes);
  return (struct cf_footprint_estimate){
      cf_whole_number(is_known ? CF_MAX(bytes, lines.met_bytes) : lines.met_bytes), !is_known};
}

/* Of each struct, and then of all memory. There, data that is met often can hide a struct's sweep,
 * which the struct's own figure shows. */
static struct cf_footprint_estimate *estimate_all(struct survey *survey) {
  uint32_t struct_count = survey->trace->profile->struct_count;
  struct cf_footprint_estimate *sizes =
      CF_NEW(&survey->scratch, struct cf_footprint_estimate, struct_count + 1);
  struct cf_footprint_estimate *total = &sizes[struct_count];
  *total = estimate(survey, struct_count);
  for (uint32_t group = 0; group < struct_count; group++) {
    sizes[group] = estimate(survey, group);
    if (sizes[group].bytes > total->bytes)
      *total = (struct cf_footprint_estimate){sizes[group].bytes,
                                              sizes[group].is_lower_bound || total->is_lower_bound};
  }
  return sizes;
}

static int by_start_time(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_trace_burst *)left)->sampled->header.start_ns,
                    ((const struct cf_trace_burst *)right)->sampled->header.start_ns);
}

/* The bursts lie closer together early in a run, so the quarters go by their work. Returns how many
 * lie mostly in the first `share` of it. */
static uint32_t count_early_bursts(const struct cf_trace_burst *bursts, uint32_t count,
                                   double share) {
  double events_left = 0;
  for (uint32_t i = 0; i < count; i++)
    events_left += share * bursts[i].weight * bursts[i].counted_events;
  for (uint32_t i = 0; i < count; i++) {
    double events = bursts[i].weight * bursts[i].counted_events;
    if (events / 2 > events_left)
      return i;
    events_left -= events;
  }
  return count;
}

static void raise_to(struct cf_footprint_estimate *size, uint64_t least_bytes) {
  if (least_bytes > size->bytes)
    *size = (struct cf_footprint_estimate){least_bytes, true};
}

static void set_quarter(struct cf_working_set *set, uint32_t quarter,
                        struct cf_footprint_estimate size) {
  if (set->whole.is_lower_bound)
    raise_to(&set->whole, size.bytes);
  set->quarters[quarter] = size;
  set->quarters[quarter].bytes = CF_MIN(size.bytes, set->whole.bytes);
}

/* A quarter counts as empty only if its bursts would hardly have missed a use like the busiest
 * quarter's, of whose bursts `share` met the memory. */
static void doubt_empty_quarters(struct cf_working_set *set,
                                 const uint32_t burst_counts[CF_RUN_QUARTERS], double share) {
  for (uint32_t quarter = 0; quarter < CF_RUN_QUARTERS; quarter++)
    if (!set->quarters[quarter].bytes)
      set->quarters[quarter].is_lower_bound = share * burst_counts[quarter] < MIN_EXPECTED_BURSTS;
}

struct cf_working_set *cf_estimate_working_sets(struct cf_arena *arena,
                                                const struct cf_trace *trace, uint32_t process) {
  struct cf_trace_burst *bursts = CF_NEW(arena, struct cf_trace_burst, trace->burst_count);
  uint32_t count = 0;
  uint64_t misses = 0;
  for (uint32_t i = 0; i < trace->burst_count; i++)
    if (trace->bursts[i].sampled->process == process) {
      bursts[count++] = trace->bursts[i];
      misses += trace->bursts[i].misses;
    }
  cf_sort(arena, bursts, count, sizeof *bursts, by_start_time, NULL);

  uint32_t group_count = trace->profile->struct_count + 1;
  struct cf_working_set *sets = CF_NEW(arena, struct cf_working_set, group_count);
  struct survey survey = {.scratch = cf_arena_scratch(arena),
                          .trace = trace,
                          .lines_per_sample = (uint32_t)(misses / ENOUGH_MISSES) + 1};
  survey_bursts(&survey, bursts, count);
  const struct cf_footprint_estimate *sizes = estimate_all(&survey);
  for (uint32_t group = 0; group < group_count; group++) {
    sets[group].whole = sizes[group];
    raise_to(&sets[group].whole, trace->longest_copy_bytes[group]);
  }
  double *highest_shares = CF_NEW(arena, double, group_count);
  uint32_t burst_counts[CF_RUN_QUARTERS];
  for (uint32_t quarter = 0, first = 0; quarter < CF_RUN_QUARTERS; quarter++) {
    uint32_t end = count_early_bursts(bursts, count, (quarter + 1.0) / CF_RUN_QUARTERS);
    burst_counts[quarter] = end - first;
    survey_bursts(&survey, bursts + first, end - first);
    sizes = estimate_all(&survey);
    for (uint32_t group = 0; group < group_count && first < end; group++) {
      set_quarter(&sets[group], quarter, sizes[group]);
      highest_shares[group] = CF_MAX(
          highest_shares[group], (double)survey.meetings[group][LINES].burst_count / (end - first));
    }
    first = end;
  }
  for (uint32_t group = 0; group < group_count; group++)
    doubt_empty_quarters(&sets[group], burst_counts, highest_shares[group]);
  cf_arena_release(&survey.scratch);
  return sets;
}
