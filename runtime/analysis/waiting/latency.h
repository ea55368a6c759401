/* What one miss costs, before any overlap. In go the timed misses; out comes a latency for each
 * site, apart for the misses that a prefetcher could foresee and those that it could not. A timed
 * load includes the TLB's part. Where there are no timings, a struct's footprint stands in. */
#ifndef CF_ANALYSIS_WAITING_LATENCY_H
#define CF_ANALYSIS_WAITING_LATENCY_H

#include "analysis/result/waiting.h"
#include "analysis/trace/trace.h"

/* Misses come from a cache or from memory, and a mean of both would hide the slow ones. */
struct cf_latency {
  float memory_share;
  float cache_ns, memory_ns; /* the mean of each kind, times its share */
};

/* Of one struct's objects, or of all memory outside structs. */
struct cf_footprint {
  double size_bytes;
  double crowded_bytes; /* the size that would explain its latency, which other data adds to */
};

/* What follows from a footprint, or from a new one. */
struct cf_footprint_cost {
  float latency_factor; /* against the present */
  float transfer_ns;    /* of a line in a stream */
};

struct cf_latencies {
  const struct cf_trace *trace;
  double l2_bytes, l3_bytes;
  /* These three are by cf_group_of. Latencies come in pairs: unforeseen, then foreseen. */
  struct cf_footprint *footprints;
  struct cf_footprint_cost *present_costs;
  struct cf_latency (*of_groups)[2];
  struct cf_latency (*of_timed_sites)[2];
  uint32_t *timed_site_numbers; /* per site: an index of those, plus 1; or 0 */
};

struct cf_latencies *cf_latencies_new(struct cf_arena *arena, const struct cf_trace *trace);

/* The struct, or the number of structs for memory outside them. */
static inline uint32_t cf_group_of_owner(const struct cf_trace *trace, uint32_t owner) {
  return owner == CF_NO_OWNER ? trace->profile->struct_count : owner;
}

static inline uint32_t cf_group_of(const struct cf_trace *trace, const struct cf_touch *touch) {
  return cf_group_of_owner(trace, touch->owner);
}

static inline const struct cf_latency *cf_latency_of(const struct cf_latencies *latencies,
                                                     uint32_t site, uint32_t group,
                                                     bool is_foreseen) {
  uint32_t number = latencies->timed_site_numbers[site];
  return &(number ? latencies->of_timed_sites[number - 1]
                  : latencies->of_groups[group])[is_foreseen];
}

/* If the group's objects were spread over `share` of the bytes that they are now. */
struct cf_footprint_cost cf_footprint_cost(const struct cf_latencies *latencies, uint32_t group,
                                           double share);

/* Adds `weight` misses of this latency to the levels that serve them. */
void cf_add_levels(double levels[CF_LEVEL_COUNT], const struct cf_latency *latency,
                   bool is_foreseen, double weight);

#endif
