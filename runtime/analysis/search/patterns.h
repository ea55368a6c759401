/* Merges a struct's visits that cost the same in every order into one pattern, with the sum of
 * their weights. The number of patterns is bounded, since every step of a search prices them all.
 */
#ifndef CF_ANALYSIS_SEARCH_PATTERNS_H
#define CF_ANALYSIS_SEARCH_PATTERNS_H

#include "analysis/visits/visits.h"

struct cf_patterns {
  struct cf_visit *visits; /* one for each pattern */
  uint32_t count;
  uint32_t stride_bytes; /* how far away neighbours are; 0 where there are none */
};

/* Leaves out visits that no order could make miss. */
struct cf_patterns cf_find_patterns(struct cf_arena *arena, const struct cf_visits *visits,
                                    uint32_t max_patterns);

#endif
