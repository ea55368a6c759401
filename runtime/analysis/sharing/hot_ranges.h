/* Sums up a burst as hot ranges: the bytes that its thread kept coming back to. The burst is cut
 * into 64 equal intervals, and a range is judged by how many of them use it. What a thread touches
 * once and leaves, such as an object that it hands over, is not hot. */
#ifndef CF_ANALYSIS_SHARING_HOT_RANGES_H
#define CF_ANALYSIS_SHARING_HOT_RANGES_H

#include "analysis/trace/objects.h"

/* Some bytes within one line. */
struct cf_hot_range {
  uint64_t address;
  struct cf_object object; /* its struct is CF_NONE where none is known */
  float reads, writes;     /* per unit of work */
  uint32_t site;           /* one that writes, if any does */
  uint16_t size_bytes;
  uint8_t intervals;           /* how many use it */
  uint8_t burst_index;         /* the burst's place in its round */
  uint64_t assumed_line_start; /* see borders.h */
};

struct cf_hot_ranges {
  struct cf_hot_range *ranges;
  uint32_t count;
};

struct cf_range_finder;

struct cf_range_finder *cf_range_finder_new(struct cf_arena *arena,
                                            const struct cf_profile *profile, uint32_t line_bytes);

/* The flags that a thread waits on without the kernel's help, as addresses or 0. */
struct cf_spin_flags {
  uint64_t spun_on;   /* it loads this one over and over */
  uint64_t turn_flag; /* it sets this one and at once waits on it: it gives another thread a turn */
};

/* Appends the burst's ranges. */
struct cf_spin_flags cf_find_hot_ranges(struct cf_range_finder *finder,
                                        const struct cf_burst *burst, uint8_t burst_index,
                                        struct cf_arena *arena, struct cf_hot_ranges *ranges);

static inline float cf_access_rate(const struct cf_hot_range *range) {
  return range->reads + range->writes;
}

#endif
