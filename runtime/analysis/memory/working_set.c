#include "analysis/memory/working_set.h"

#include "analysis/memory/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

/* A line's entry holds the last burst that met it, and below that how many did, up to 3. */
enum { TIMES_BITS = 2, OFTEN = 3 };

/* Of one struct's lines, or of all. */
struct meetings {
  uint32_t lines_by_times[OFTEN + 1];
  uint32_t overlapping_burst_count, last_overlapping_burst;
};

struct survey {
  struct cf_arena scratch;
  const struct cf_trace *trace;
  uint32_t lines_per_sample;
  struct cf_map lines;
  struct meetings *meetings;
};

/* Bursts are numbered from 1. */
static void meet(struct survey *survey, uint32_t group, uint32_t line, uint32_t burst) {
  uint32_t *entry = cf_map_entry(&survey->scratch, &survey->lines, (uint64_t)group << 32 | line);
  uint32_t times = *entry == CF_MAP_ABSENT ? 0 : *entry & OFTEN;
  if (times == OFTEN || (times && *entry >> TIMES_BITS == burst))
    return;
  *entry = burst << TIMES_BITS | (times + 1);
  struct meetings *meetings = &survey->meetings[group];
  meetings->lines_by_times[times + 1]++;
  if (!times)
    return;
  meetings->lines_by_times[times]--;
  meetings->overlapping_burst_count += meetings->last_overlapping_burst != burst;
  meetings->last_overlapping_burst = burst;
}

static void survey_bursts(struct survey *survey, const struct cf_trace_burst *bursts,
                          uint32_t count) {
  const struct cf_trace *trace = survey->trace;
  cf_arena_release(&survey->scratch);
  survey->lines = (struct cf_map){0};
  survey->meetings = CF_NEW(&survey->scratch, struct meetings, trace->profile->struct_count + 1);
  for (uint32_t burst = 0; burst < count; burst++)
    for (uint32_t i = bursts[burst].first; i < bursts[burst].end; i++) {
      const struct cf_touch *touch = &trace->touches[i];
      uint32_t line = touch->block >> (trace->line_shift - trace->block_shift);
      if ((line * CF_GOLDEN_RATIO >> 32) * survey->lines_per_sample >> 32)
        continue;
      meet(survey, trace->profile->struct_count, line, burst + 1);
      if (touch->owner != CF_NO_OWNER)
        meet(survey, touch->owner, line, burst + 1);
    }
}

static struct cf_footprint_estimate estimate(const struct survey *survey, uint32_t group,
                                             uint32_t burst_count) {
  const struct meetings *meetings = &survey->meetings[group];
  double once = meetings->lines_by_times[1];
  double twice = meetings->lines_by_times[2];
  double lines = once + twice + meetings->lines_by_times[OFTEN];
  if (lines == 0)
    return (struct cf_footprint_estimate){0};
  double unmet = once * (once - 1) / (2 * (twice + 1)) * (burst_count - 1) / burst_count;
  bool is_known = meetings->overlapping_burst_count >= MIN_OVERLAPPING_BURSTS &&
                  twice >= MIN_OVERLAPPING_BURSTS;
  bool is_nearly_all_met = once * LINES_PER_SINGLE_LINE <= lines;
  /* No more lines can have been used than were fetched. */
  double most_lines = survey->trace->misses / survey->lines_per_sample;
  if (is_known)
    lines = CF_MAX(lines, CF_MIN(lines + unmet, most_lines));
  return (struct cf_footprint_estimate){
      cf_whole_number(lines * survey->lines_per_sample * survey->trace->cache.line_bytes),
      !is_known && !is_nearly_all_met};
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
    sets[group].whole = estimate(&survey, group, count);
  for (uint32_t quarter = 0; quarter < CF_RUN_QUARTERS; quarter++) {
    uint32_t first = count * quarter / CF_RUN_QUARTERS;
    uint32_t end = count * (quarter + 1) / CF_RUN_QUARTERS;
    survey_bursts(&survey, bursts + first, end - first);
    for (uint32_t group = 0; group < group_count; group++) {
      struct cf_footprint_estimate part = estimate(&survey, group, end - first);
      if (!sets[group].whole.is_lower_bound)
        part.bytes = CF_MIN(part.bytes, sets[group].whole.bytes);
      sets[group].quarters[quarter] = part;
    }
  }
  cf_arena_release(&survey.scratch);
  return sets;
}
