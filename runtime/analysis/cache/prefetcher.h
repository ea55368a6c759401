/* Whether a prefetcher could have foreseen a miss: it lies next to the last one, or next to its
 * site's last, or one more steady step on. What that is worth is measured, and not assumed. */
#ifndef CF_ANALYSIS_CACHE_PREFETCHER_H
#define CF_ANALYSIS_CACHE_PREFETCHER_H

#include <stdbool.h>
#include <stdint.h>

enum {
  CF_PREFETCHER_SITES = 128,
  /* Prefetchers fetch the lines next to a miss, and follow a steady step up to this long. */
  CF_MAX_NEIGHBOUR_LINES = 2,
  CF_MAX_STEP_LINES = 32,
};

/* All zeros has seen no miss. */
struct cf_prefetcher {
  uint32_t last_line;
  struct {
    uint32_t line, step;
  } sites[CF_PREFETCHER_SITES];
};

/* The difference may have wrapped below 0. */
static inline bool cf_is_within(uint32_t difference, uint32_t most) {
  return difference + most <= 2 * most;
}

static inline bool cf_prefetcher_foresees(struct cf_prefetcher *prefetcher, uint32_t site,
                                          uint32_t line) {
  uint32_t slot = site % CF_PREFETCHER_SITES;
  uint32_t step = line - prefetcher->sites[slot].line;
  /* A steady step in bytes varies by one in lines. */
  bool is_foreseen = cf_is_within(line - prefetcher->last_line, CF_MAX_NEIGHBOUR_LINES) ||
                     cf_is_within(step, CF_MAX_NEIGHBOUR_LINES) ||
                     (cf_is_within(step, CF_MAX_STEP_LINES) &&
                      cf_is_within(step - prefetcher->sites[slot].step, 1));
  prefetcher->last_line = prefetcher->sites[slot].line = line;
  prefetcher->sites[slot].step = step;
  return is_foreseen;
}

#endif
