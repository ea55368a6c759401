#include "analysis/memory/working_set.h"

#include "analysis/memory/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <float.h>

/* Memory is surveyed in pieces of several sizes: lines, pages, and ever larger regions. */
enum { LINES = 0, PAGES = 1, SCALE_COUNT = 6, PAGE_SHIFT = 12, SHIFT_PER_SCALE = 3 };

/* A piece's entry holds the last burst that met it, and below that how many did, up to 3. */
enum { TIMES_BITS = 2, OFTEN = 3 };

/* Of one struct's pieces of one size, or of all. */
struct meetings {
  uint32_t pieces_by_times[OFTEN + 1];
  uint32_t overlapping_burst_count, last_overlapping_burst;
};

struct survey {
  struct cf_arena scratch;
  const struct cf_trace *trace;
  uint32_t lines_per_sample, burst_count;
  struct cf_map pieces;
  struct meetings (*meetings)[SCALE_COUNT];
};

static uint32_t shift_of(const struct survey *survey, uint32_t scale) {
  return scale == LINES ? survey->trace->line_shift
                        : PAGE_SHIFT + (scale - PAGES) * SHIFT_PER_SCALE;
}

/* Bursts are numbered from 1. What is no news of a piece is none of the larger ones around it. */
static void meet(struct survey *survey, uint32_t group, uint64_t address, uint32_t burst) {
  for (uint32_t scale = LINES; scale < SCALE_COUNT; scale++) {
    uint64_t key =
        ((uint64_t)group * SCALE_COUNT + scale) << 32 | address >> shift_of(survey, scale);
    uint32_t *entry = cf_map_entry(&survey->scratch, &survey->pieces, key);
    uint32_t times = *entry == CF_MAP_ABSENT ? 0 : *entry & OFTEN;
    if (times == OFTEN || (times && *entry >> TIMES_BITS == burst))
      return;
    *entry = burst << TIMES_BITS | (times + 1);
    struct meetings *meetings = &survey->meetings[group][scale];
    meetings->pieces_by_times[times + 1]++;
    if (times) {
      meetings->pieces_by_times[times]--;
      meetings->overlapping_burst_count += meetings->last_overlapping_burst != burst;
      meetings->last_overlapping_burst = burst;
    }
  }
}

static void survey_bursts(struct survey *survey, const struct cf_trace_burst *bursts,
                          uint32_t count) {
  const struct cf_trace *trace = survey->trace;
  cf_arena_release(&survey->scratch);
  survey->burst_count = count;
  survey->pieces = (struct cf_map){0};
  survey->meetings =
      cf_arena_array(&survey->scratch, trace->profile->struct_count + 1, sizeof *survey->meetings);
  for (uint32_t burst = 0; burst < count; burst++)
    for (uint32_t i = bursts[burst].first; i < bursts[burst].end; i++) {
      const struct cf_touch *touch = &trace->touches[i];
      uint64_t address = (uint64_t)cf_block_address(trace, touch);
      if ((cf_mix(address >> trace->line_shift) >> 32) * survey->lines_per_sample >> 32)
        continue;
      meet(survey, trace->profile->struct_count, address, burst + 1);
      if (touch->owner != CF_NO_OWNER)
        meet(survey, touch->owner, address, burst + 1);
    }
}

/* What the pieces of one size say, in bytes. */
struct reading {
  double met_bytes, once_met_bytes;
  double all_bytes; /* DBL_MAX where too few pieces were met twice to tell */
};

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
    reading.all_bytes = reading.met_bytes + piece_bytes * once * (once - 1) / (2 * (twice + 1)) *
                                                (survey->burst_count - 1) / survey->burst_count;
  else if (once * PIECES_PER_SINGLE_PIECE <= met)
    reading.all_bytes = reading.met_bytes;
  return reading;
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
  bool is_sweep = pages.once_met_bytes * 2 > pages.met_bytes && fullness >= MIN_SWEPT_FULLNESS;
  bool is_known = (is_sweep ? span_bytes : lines.all_bytes) < DBL_MAX;
  double bytes = is_sweep ? span_bytes * fullness : CF_MIN(lines.all_bytes, span_bytes);
  /* No more lines can have been used than were fetched. */
  bytes = CF_MIN(bytes, survey->trace->misses * survey->trace->cache.line_bytes);
  return (struct cf_footprint_estimate){
      cf_whole_number(is_known ? CF_MAX(bytes, lines.met_bytes) : lines.met_bytes), !is_known};
}

static int by_start_time(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_trace_burst *)left)->sampled->header.start_ns,
                    ((const struct cf_trace_burst *)right)->sampled->header.start_ns);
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
  for (uint32_t group = 0; group < group_count; group++)
    sets[group].whole = estimate(&survey, group);
  for (uint32_t quarter = 0; quarter < CF_RUN_QUARTERS; quarter++) {
    uint32_t first = count * quarter / CF_RUN_QUARTERS;
    uint32_t end = count * (quarter + 1) / CF_RUN_QUARTERS;
    survey_bursts(&survey, bursts + first, end - first);
    for (uint32_t group = 0; group < group_count; group++) {
      struct cf_footprint_estimate part = estimate(&survey, group);
      if (!sets[group].whole.is_lower_bound)
        part.bytes = CF_MIN(part.bytes, sets[group].whole.bytes);
      sets[group].quarters[quarter] = part;
    }
  }
  cf_arena_release(&survey.scratch);
  return sets;
}
