/* When each touch happens, and what was measured around it: all that waiting/ needs to know of the
 * events, which the trace does not keep. */
#ifndef CF_ANALYSIS_TRACE_TIMELINE_H
#define CF_ANALYSIS_TRACE_TIMELINE_H

#include "analysis/trace/touches.h"

#define CF_MOMENT_CYCLE_BITS 20

/* A touch's first access. Both counts start with the burst, and wrap. */
struct cf_moment {
  uint64_t site : 30;
  uint64_t first_byte : 6;               /* within the block */
  uint64_t cycle : CF_MOMENT_CYCLE_BITS; /* by the compiler's estimate, if nothing missed */
  uint64_t wrong_turns : 8;              /* branches that a processor would have mispredicted */
};

/* A miss whose load was timed. The clock is coarse, so a single figure may even be negative. */
struct cf_timed_miss {
  uint32_t site, owner;
  float latency_ns; /* beyond that of a hit */
  bool is_foreseen; /* by a prefetcher */
};

/* Of the part of a burst that is counted. */
struct cf_burst_time {
  uint32_t process;
  double cycles;
  /* What as much work took untraced, just before the burst and just after; 0 where unknown. */
  double least_ns, most_ns;
};

enum { CF_PREDICTED_PATHS = 1 << 13 };

struct cf_timeline {
  struct cf_moment *moments;    /* per touch */
  struct cf_burst_time *bursts; /* per burst of the trace */
  struct cf_timed_miss *timed_misses;
  uint32_t burst_count, timed_miss_count;
  uint32_t clocked_burst_count, badly_clocked_burst_count;
  uint32_t blocks_shift;                   /* from a block to its line */
  uint32_t *event_moments;                 /* scratch */
  uint16_t next_sites[CF_PREDICTED_PATHS]; /* by a hash of the last few: what came next */
};

struct cf_timeline *cf_timeline_new(struct cf_arena *arena, uint32_t max_touches,
                                    uint32_t max_bursts, uint32_t blocks_shift);

/* Adds the trace's next burst. Its simulated touches are those that the trace keeps, from
 * `first_touch` on, and then those that were read only for their timings. */
void cf_timeline_add(struct cf_arena *arena, struct cf_timeline *timeline,
                     const struct cf_profile *profile, const struct cf_burst *burst,
                     const struct cf_touch_list *list, const struct cf_touch_list *timed_rest,
                     uint32_t first_touch, uint32_t warming_events);

#endif
