/* Looks for the best order of a struct's members, by simulated annealing. */
#ifndef CF_ANALYSIS_SEARCH_SEARCH_H
#define CF_ANALYSIS_SEARCH_SEARCH_H

#include "analysis/search/objective.h"

struct cf_search_result {
  struct cf_suggestion *layout; /* null where the present order is the best found */
  double present_misses, misses;
};

/* Spends roughly `work` instructions. The same goal and work always give the same result. */
struct cf_search_result cf_search(struct cf_arena *arena, const struct cf_goal *goal,
                                  uint64_t work);

#endif
