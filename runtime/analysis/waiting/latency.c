#include "analysis/waiting/latency.h"

#include "analysis/waiting/thresholds.h"
#include "support/map.h"
#include "support/numbers.h"

/* Of timed misses. */
struct sums {
  double count, memory_count;
  double cache_ns, memory_ns;
  double slowest_ns, second_slowest_ns;
};

struct timed_site {
  uint32_t group;
  struct sums sums[2];
};

/* Like latencies, sums come in pairs. */
struct tallies {
  struct sums program[2];
  struct sums (*groups)[2];
  struct timed_site *sites;
  uint32_t site_count;
};

/* ---- From a footprint alone ---- */

/* The share of uses that a cache of this size can serve, if they are spread evenly. */
static double held_share(double cache_bytes, double footprint_bytes) {
  return footprint_bytes > cache_bytes ? cache_bytes / footprint_bytes : 1;
}

static struct cf_latency expected_latency(const struct cf_latencies *latencies,
                                          double footprint_bytes) {
  double l2_share = held_share(latencies->l2_bytes, footprint_bytes);
  double cache_share = held_share(latencies->l2_bytes + latencies->l3_bytes, footprint_bytes);
  double tlb_ns = (1 - held_share(TLB_REACH_BYTES, footprint_bytes)) * TLB_MISS_NS;
  return (struct cf_latency){
      (float)(1 - cache_share),
      (float)(l2_share * L2_LATENCY_NS + (cache_share - l2_share) * L3_LATENCY_NS),
      (float)((1 - cache_share) * MEMORY_LATENCY_NS + tlb_ns)};
}

static double mean_ns(struct cf_latency latency) { return latency.cache_ns + latency.memory_ns; }

struct cf_footprint_cost cf_footprint_cost(const struct cf_latencies *latencies, uint32_t group,
                                           double share) {
  const struct cf_footprint *footprint = &latencies->footprints[group];
  double size_bytes = footprint->size_bytes * share;
  double l2_share = held_share(latencies->l2_bytes, size_bytes);
  double cache_share = held_share(latencies->l2_bytes + latencies->l3_bytes, size_bytes);
  return (struct cf_footprint_cost){
      (float)(mean_ns(expected_latency(latencies, footprint->crowded_bytes * share)) /
              mean_ns(expected_latency(latencies, footprint->crowded_bytes))),
      (float)(l2_share * L2_TRANSFER_NS + (cache_share - l2_share) * L3_TRANSFER_NS +
              (1 - cache_share) * MEMORY_TRANSFER_NS)};
}

/* Each group gets the largest footprint that it has in one process. */
static void measure_footprints(struct cf_arena *scratch, struct cf_latencies *latencies) {
  const struct cf_trace *trace = latencies->trace;
  struct cf_map seen = {0};
  struct {
    uint32_t process, last_region, region_count;
  } *groups = cf_arena_array(scratch, trace->profile->struct_count + 1, sizeof *groups);
  for (uint32_t index = 0; index < trace->burst_count; index++) {
    uint32_t process = trace->timeline->bursts[index].process + 1;
    for (uint32_t i = trace->bursts[index].first; i < trace->bursts[index].end; i++) {
      const struct cf_touch *touch = &trace->touches[i];
      uint32_t group = cf_group_of(trace, touch);
      uint32_t region = (uint32_t)(cf_block_address(trace, touch) / FOOTPRINT_REGION_BYTES);
      bool is_same_process = groups[group].process == process;
      if (!touch->missed || (is_same_process && groups[group].last_region == region))
        continue;
      uint32_t *seen_in = cf_map_entry(scratch, &seen, (uint64_t)group << 32 | region);
      groups[group].region_count =
          (is_same_process ? groups[group].region_count : 0) + (*seen_in != process);
      groups[group].process = *seen_in = process;
      groups[group].last_region = region;
      double *size_bytes = &latencies->footprints[group].size_bytes;
      *size_bytes =
          CF_MAX(*size_bytes, (double)groups[group].region_count * FOOTPRINT_REGION_BYTES);
    }
  }
}

/* ---- From timings ---- */

static void change_sums(struct sums *sums, double latency_ns, int count) {
  bool is_from_memory = latency_ns >= LEAST_MEMORY_LATENCY_NS;
  sums->count += count;
  sums->memory_count += is_from_memory ? count : 0;
  *(is_from_memory ? &sums->memory_ns : &sums->cache_ns) += count * latency_ns;
}

static void add_timing(struct sums *sums, double latency_ns) {
  change_sums(sums, latency_ns, 1);
  sums->second_slowest_ns = CF_MAX(sums->second_slowest_ns, CF_MIN(sums->slowest_ns, latency_ns));
  sums->slowest_ns = CF_MAX(sums->slowest_ns, latency_ns);
}

static void tally_timings(struct cf_arena *scratch, struct cf_latencies *latencies,
                          struct tallies *tallies) {
  const struct cf_trace *trace = latencies->trace;
  const struct cf_timeline *timeline = trace->timeline;
  for (uint32_t i = 0; i < timeline->timed_miss_count; i++) {
    const struct cf_timed_miss *miss = &timeline->timed_misses[i];
    uint32_t group = cf_group_of_owner(trace, miss->owner);
    uint32_t *number = &latencies->timed_site_numbers[miss->site];
    if (!*number) {
      CF_APPEND(scratch, tallies->sites, tallies->site_count, (struct timed_site){.group = group});
      *number = tallies->site_count;
    }
    add_timing(&tallies->sites[*number - 1].sums[miss->is_foreseen], miss->latency_ns);
    add_timing(&tallies->groups[group][miss->is_foreseen], miss->latency_ns);
    add_timing(&tallies->program[miss->is_foreseen], miss->latency_ns);
  }
}

/* One load that the machine held up could outweigh a hundred L2 hits. So the slowest of many counts
 * as no slower than the next. */
static struct sums without_outlier(struct sums sums) {
  if (sums.count >= MIN_TIMINGS_FOR_OUTLIER) {
    change_sums(&sums, sums.slowest_ns, -1);
    change_sums(&sums, sums.second_slowest_ns, 1);
  }
  return sums;
}

static struct cf_latency blend(const struct sums *timed, struct cf_latency prior) {
  struct sums sums = without_outlier(*timed);
  double count = sums.count + PRIOR_TIMINGS;
  return (struct cf_latency){
      (float)((sums.memory_count + PRIOR_TIMINGS * prior.memory_share) / count),
      (float)(CF_MAX(sums.cache_ns + PRIOR_TIMINGS * prior.cache_ns, 0) / count),
      (float)((sums.memory_ns + PRIOR_TIMINGS * prior.memory_ns) / count)};
}

/* A group that was seldom timed gets the lower of two guesses: from its footprint, and from the
 * program's other misses. */
static void settle_group(struct cf_latencies *latencies, const struct tallies *tallies,
                         uint32_t group) {
  struct cf_footprint *footprint = &latencies->footprints[group];
  struct cf_latency expected = expected_latency(latencies, footprint->size_bytes);
  struct cf_latency usual = blend(&tallies->program[false], expected);
  struct cf_latency *own = latencies->of_groups[group];
  own[false] =
      blend(&tallies->groups[group][false], mean_ns(usual) < mean_ns(expected) ? usual : expected);
  own[true] = blend(&tallies->groups[group][true], (struct cf_latency){0});
  footprint->crowded_bytes = CF_MAX(footprint->size_bytes, FOOTPRINT_REGION_BYTES);
  while (footprint->crowded_bytes < MAX_FOOTPRINT_BYTES &&
         mean_ns(expected_latency(latencies, 2 * footprint->crowded_bytes)) <
             CF_MIN(mean_ns(own[false]), MEMORY_LATENCY_NS))
    footprint->crowded_bytes *= 2;
  latencies->present_costs[group] = cf_footprint_cost(latencies, group, 1);
}

struct cf_latencies *cf_latencies_new(struct cf_arena *arena, const struct cf_trace *trace) {
  const struct cf_profile *profile = trace->profile;
  const struct cf_process_chunk *machine = &profile->processes[0].header;
  uint32_t group_count = profile->struct_count + 1;
  struct cf_latencies *latencies = CF_NEW(arena, struct cf_latencies, 1);
  *latencies = (struct cf_latencies){
      .trace = trace,
      .l2_bytes = machine->l2_bytes ? machine->l2_bytes : USUAL_L2_BYTES,
      .l3_bytes = machine->l3_bytes ? CF_MIN(machine->l3_bytes, MAX_L3_BYTES) : MAX_L3_BYTES,
      .footprints = CF_NEW(arena, struct cf_footprint, group_count),
      .present_costs = CF_NEW(arena, struct cf_footprint_cost, group_count),
      .of_groups = cf_arena_array(arena, group_count, sizeof *latencies->of_groups),
      .timed_site_numbers = CF_NEW(arena, uint32_t, profile->site_count),
  };
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct tallies tallies = {.groups =
                                cf_arena_array(&scratch, group_count, sizeof *tallies.groups)};
  measure_footprints(&scratch, latencies);
  tally_timings(&scratch, latencies, &tallies);
  for (uint32_t group = 0; group < group_count; group++)
    settle_group(latencies, &tallies, group);
  latencies->of_timed_sites =
      cf_arena_array(arena, tallies.site_count, sizeof *latencies->of_timed_sites);
  for (uint32_t i = 0; i < tallies.site_count; i++)
    for (int is_foreseen = 0; is_foreseen < 2; is_foreseen++)
      latencies->of_timed_sites[i][is_foreseen] =
          blend(&tallies.sites[i].sums[is_foreseen],
                latencies->of_groups[tallies.sites[i].group][is_foreseen]);
  cf_arena_release(&scratch);
  return latencies;
}

/* The clock is too coarse to tell the L2 from the L3 in one load, so their mean divides them. */
void cf_add_levels(double levels[CF_LEVEL_COUNT], const struct cf_latency *latency,
                   bool is_foreseen, double weight) {
  double cache_share = 1 - latency->memory_share;
  double l3_share =
      (latency->cache_ns - cache_share * L2_LATENCY_NS) / (L3_LATENCY_NS - L2_LATENCY_NS);
  l3_share = CF_MIN(CF_MAX(l3_share, 0), cache_share);
  levels[is_foreseen ? CF_LEVEL_PREFETCHED : CF_LEVEL_L2] += weight * (cache_share - l3_share);
  levels[CF_LEVEL_L3] += weight * l3_share;
  levels[CF_LEVEL_MEMORY] += weight * latency->memory_share;
}
