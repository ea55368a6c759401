/* What misses in the present layouts. In go a profile's bursts; out come their touches, each with
 * its object and whether it missed, and every struct's misses scaled to the whole run.
 *
 *   objects.h      learns from accesses to named fields where objects lie
 *   unseen_uses.h  stands in for the accesses of libraries that are handed a field
 *   touches.h      merges accesses that are close in time and place, and gives each its object
 *   timeline.h     keeps when each touch happened, and the timings of its burst
 *   calibration.h  corrects the bursts' weights by the exact counts
 *   trace.c        runs the touches through the simulated cache, and sums the misses (site_sums.h)
 *
 * Say a burst loads `n->next` at 0x1000, and then 0x1048 through a `long *`. The first load shows
 * an 80-byte node at 0x1000, so the second belongs to it too. They lie on two lines, so they make
 * two touches. If both miss, and the run has 5,000 accesses for each one counted in this burst, the
 * struct is charged 10,000 misses.
 *
 * stride.h and stacks.h answer two more questions about the samples. */
#ifndef CF_ANALYSIS_TRACE_TRACE_H
#define CF_ANALYSIS_TRACE_TRACE_H

#include "analysis/layout/nesting.h"
#include "analysis/trace/site_sums.h"
#include "analysis/trace/timeline.h"
#include "analysis/trace/touches.h"

/* One burst's touches. Those before `first_counted` only warm the cache. */
struct cf_trace_burst {
  uint32_t first, first_counted, end;
  uint32_t misses;         /* among the counted */
  uint32_t library_lines;  /* of the cache: those that untraced code is taken to hold */
  uint32_t counted_events; /* those that the counted touches stand for */
  double weight;           /* how often the whole run does what each counted touch does */
  const struct cf_burst *sampled;
};

/* The sampling error of a sum of misses, from how much each burst differs from the one before. */
struct cf_sampling_error {
  double burst_misses; /* of the current burst, scaled */
  double last_rate;    /* misses per access */
  double variance;
};

/* What the samples say of one struct, its embedded objects included. */
struct cf_struct_tally {
  double misses, hits;    /* touches, scaled to the whole run */
  double overlaid_misses; /* of the misses, those on overlaid objects */
  struct cf_sampling_error error;
  uint32_t sampled_misses, sampled_touches;
  uint32_t burst_count; /* that have a counted touch of it */
  uint32_t last_touch;  /* the latest that was counted, plus 1 */
  struct cf_site_sums site_misses;
};

struct cf_trace {
  const struct cf_profile *profile;
  const struct cf_nesting *nestings;
  struct cf_cache cache;
  uint32_t block_shift; /* from a byte's address to its block */
  uint32_t line_shift;  /* from a byte's address to its line */
  struct cf_touch *touches;
  struct cf_overlaid_object *overlaid; /* per touch */
  struct cf_trace_burst *bursts;
  uint32_t touch_count, burst_count;
  struct cf_struct_tally *tallies; /* per struct */
  struct cf_struct_tally unowned;  /* only the misses and sites, of memory of no known struct */
  /* Per struct, and then of all memory: the longest copy of which only the start was simulated. */
  uint32_t *longest_copy_bytes;
  uint64_t sampled_accesses;
  double accesses, misses;     /* scaled to the whole run */
  double longest_gap_accesses; /* the most that one burst stands for */
  double misses_per_lost_line; /* what the run would add for each line that the cache lacked */
  struct cf_sampling_error error;
  struct cf_timeline *timeline;
};

/* The largest cache with such lines whose misses the samples can tell. */
uint32_t cf_largest_modelled_bytes(const struct cf_cache *cache);

/* Where `effort` does not allow for every burst, an even selection stands for all. */
struct cf_trace *cf_trace_new(struct cf_arena *arena, const struct cf_profile *profile,
                              const struct cf_nesting *nestings, const struct cf_cache *cache,
                              uint32_t effort);

/* The same touches, with the misses of a smaller cache whose lines are as long. Null where that
 * adds too few misses to matter. */
struct cf_trace *cf_trace_in_smaller_cache(struct cf_arena *arena, const struct cf_trace *trace,
                                           const struct cf_cache *cache);

/* An object, by its address as touches give it. */
struct cf_touched_object {
  int64_t address;
  uint32_t struct_index;
  bool is_overlaid; /* or part of an object that is; a replay cannot move its members */
};

#define CF_MAX_TOUCHED_OBJECTS 8

/* Lists the touch's owner and the objects in it that the touch reaches, and returns how many. The
 * touch lies in the trace's own array. */
uint32_t cf_touched_objects(const struct cf_trace *trace, const struct cf_touch *touch,
                            struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS]);

static inline int64_t cf_block_address(const struct cf_trace *trace, const struct cf_touch *touch) {
  return (int64_t)((uint64_t)touch->block << trace->block_shift);
}

uint64_t cf_standard_error(const struct cf_sampling_error *error);

#endif
