/* The samples, condensed and run through the cache once: what misses in the present layouts. */
#ifndef CF_ANALYSIS_TRACE_TRACE_H
#define CF_ANALYSIS_TRACE_TRACE_H

#include "analysis/layout/nesting.h"
#include "analysis/trace/touches.h"

/* One burst's touches. Those before `first_counted` only warm the cache. */
struct cf_stretch {
  uint32_t first, first_counted, end;
  uint32_t misses; /* among the counted */
  double weight;   /* how often the whole run does what each counted touch does */
};

/* The sampling error of a sum of misses, from how much each stretch differs from the one before. */
struct cf_spread {
  double stretch_misses; /* of the current stretch, scaled */
  double last_rate;      /* misses per access */
  double variance;
};

/* What the samples say of one struct, its embedded objects included. */
struct cf_struct_tally {
  double misses, hits; /* touches, scaled to the whole run */
  struct cf_spread spread;
  uint32_t sampled_misses, sampled_touches;
  uint32_t last_touch; /* the latest that was counted, plus 1 */
  uint32_t site_count;
  struct cf_site_tally {
    uint32_t site;
    double misses;
  } *sites;
};

struct cf_trace {
  const struct cf_profile *profile;
  const struct cf_nesting *nestings;
  struct cf_cache cache;
  uint32_t block_shift; /* from a byte's address to its block */
  uint32_t line_shift;  /* from a byte's address to its line */
  struct cf_touch *touches;
  struct cf_stretch *stretches;
  uint32_t touch_count, stretch_count;
  struct cf_struct_tally *tallies; /* per struct */
  uint64_t sampled_accesses;
  double accesses, misses; /* scaled to the whole run */
  struct cf_spread spread;
};

/* Where the bursts are more than `effort` pays for, some spread over the run stand for all. */
struct cf_trace *cf_trace_new(struct cf_arena *arena, const struct cf_profile *profile,
                              const struct cf_nesting *nestings, const struct cf_cache *cache,
                              uint32_t effort);

/* An object, by its address as touches give it. */
struct cf_touched_object {
  uint32_t struct_index;
  int64_t address;
};

#define CF_MAX_TOUCHED_OBJECTS 8

/* Lists the touch's owner and the objects in it that the touch reaches, and returns how many. */
uint32_t cf_touched_objects(const struct cf_trace *trace, const struct cf_touch *touch,
                            struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS]);

static inline int64_t cf_block_address(const struct cf_trace *trace, const struct cf_touch *touch) {
  return (int64_t)((uint64_t)touch->block << trace->block_shift);
}

uint64_t cf_standard_error(const struct cf_spread *spread);

#endif
