/* Looks for the best order of a struct's members. In go its visits and its constraints; out comes
 * the order with the smallest patch that saves nearly as many lines as the best.
 *
 *   heap_shifts.h  adds the visits that another heap would give
 *   patterns.h     merges visits that are alike
 *   cost.h         counts the lines that they fetch in one order
 *   objective.h    adds penalties, such as for each member that moves
 *   search.c       tries orders by simulated annealing
 *
 * It searches twice: for the best gain, and then for the fewest moves that keep most of it. Each
 * search starts from the best of a few orders with the hot members first, and changes that at
 * random: it moves, swaps or reverses a few members. It keeps each change that is better, and at
 * first also some that are worse, so as not to get stuck.
 *
 * If visits use only `next` and `key` of { next, name[64], key }, they fetch two lines. One move
 * gives { next, key, name[64] }, which needs one. */
#ifndef CF_ANALYSIS_SEARCH_SEARCH_H
#define CF_ANALYSIS_SEARCH_SEARCH_H

#include "analysis/search/objective.h"

struct cf_search_result {
  struct cf_suggestion *layout; /* null where no order saves enough */
  double present_misses, misses;
};

/* Each of the two searches takes roughly that many instructions. The same arguments always give the
 * same result. */
struct cf_search_result cf_search(struct cf_arena *arena, const struct cf_goal *goal,
                                  uint64_t instructions);

#endif
