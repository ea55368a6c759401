/* A simulated cache. In go the numbers of lines, one use at a time; out comes whether each use
 * misses. It is set-associative and evicts the least recently used line, as Cachegrind's does. With
 * one set of two ways:
 *
 *   line    7     8     7    9     8
 *           miss  miss  hit  miss  miss, since 9 evicted it */
#ifndef CF_ANALYSIS_CACHE_CACHE_H
#define CF_ANALYSIS_CACHE_CACHE_H

#include "profile/cache_geometry.h"
#include "profile/profile.h"

struct cf_simulator {
  uint32_t *tags; /* per set, most recent first: a line's number plus 1, or 0 */
  uint32_t sets, ways;
  /* Every set lacks this many ways, and the first few sets one more; see cf_simulator_reserve. */
  uint32_t reserved_ways, smaller_sets;
  uint32_t shuffle_factor; /* 0 while each line has the set that its address gives it */
};

/* The cache to model: what the options ask for, else the profiled machine's, else the usual one.
 * A geometry that no cache has becomes the nearest that one could. */
struct cf_cache cf_choose_cache(const struct cf_profile *profile, const struct cf_cache *asked);

/* The usual cache, if nobody asked for one and the profiled machine's is larger; else all zeros. */
struct cf_cache cf_choose_smaller_cache(const struct cf_profile *profile,
                                        const struct cf_cache *asked);

/* An empty cache. The geometry comes from cf_choose_cache. */
struct cf_simulator cf_simulator_new(struct cf_arena *arena, const struct cf_cache *cache);

/* Both have one geometry. */
void cf_simulator_copy(struct cf_simulator *to, const struct cf_simulator *from);

void cf_simulator_empty(struct cf_simulator *simulator);

/* From now on this many lines, at most half of all, hold data whose uses are not simulated. */
void cf_simulator_reserve(struct cf_simulator *simulator, uint32_t line_count);

/* From now on the lines of each page have other sets, as if the program's data lay elsewhere. What
 * was cached stays so, as far as it fits. */
void cf_simulator_shuffle(struct cf_simulator *simulator, struct cf_arena *scratch, uint64_t seed);

/* Uses the line with this number, which is below UINT32_MAX, and tells whether it was missing. */
static inline bool cf_simulator_misses(const struct cf_simulator *simulator, uint32_t line) {
  /* A hash of the page's number, or 0, flips bits of the line's number within the page. */
  enum { PAGE_LINE_BITS = 6 };
  uint32_t place =
      line ^ ((line >> PAGE_LINE_BITS) * simulator->shuffle_factor) >> (32 - PAGE_LINE_BITS);
  uint32_t sets = simulator->sets;
  uint32_t set = sets & (sets - 1) ? place % sets : place & (sets - 1);
  uint32_t *tags = simulator->tags + (size_t)set * simulator->ways;
  uint32_t ways = simulator->ways - simulator->reserved_ways - (set < simulator->smaller_sets);
  uint32_t tag = line + 1;
  uint32_t displaced = tag;
  for (uint32_t way = 0; way < ways; way++) {
    uint32_t held = tags[way];
    tags[way] = displaced;
    if (held == tag)
      return false;
    displaced = held;
  }
  return true;
}

#endif
