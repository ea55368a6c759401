/* Advice beyond a new order. In go the structs with their suggestions, the trace and the census of
 * the heap; out come the findings below, and for a costly struct the reasons against the others.
 *
 *   shrink.h, trim.h          a smaller struct, by its order or by changing a field
 *   pool.h                    its objects side by side
 *   align.h                   its arrays starting on a line
 *   split.h, split_plan.h     its cold members in a struct of their own
 *   embed.h, sole_owner.h     in it, the object that it alone points to
 *
 * They are tried in that order, each on top of those that were accepted, so their savings add up.
 * judge.h replays a change and prices it, and population.h counts its bytes. */
#ifndef CF_ANALYSIS_CHANGES_CHANGES_H
#define CF_ANALYSIS_CHANGES_CHANGES_H

#include "analysis/advice/sample_advice.h"

/* Without samples only the census speaks, and only for smaller structs. */
void cf_advise_changes(const struct cf_adviser *adviser, const struct cf_samples *samples);

#endif
