/* Judges one line in one round. The order of the threads' accesses is left out, since it depends on
 * the cores that were free: only who writes and reads which bytes, and how often, counts. */
#ifndef CF_ANALYSIS_SHARING_INVALIDATIONS_H
#define CF_ANALYSIS_SHARING_INVALIDATIONS_H

#include "analysis/sharing/hot_ranges.h"
#include "analysis/sharing/rounds.h"

/* One thread's writes take the line away from another thread. */
struct cf_clash {
  const struct cf_cell *written;
  const struct cf_cell *victim;
  double misses;  /* the victim's, over all the work that its burst stands for */
  bool is_needed; /* true sharing: the victim uses the very bytes that are written */
  enum cf_overlap overlap;
};

typedef void cf_clash_handler(void *context, const struct cf_clash *clash);

/* `cells` are all those of one line, by party. */
void cf_judge_line(const struct cf_round *round, const struct cf_cell *cells, uint32_t cell_count,
                   cf_clash_handler *handle, void *context);

#endif
