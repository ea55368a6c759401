/* Advises a pool for objects that are allocated one by one, where it brings those that are used
 * together closer, or saves much of the allocator's overhead. */
#ifndef CF_ANALYSIS_CHANGES_POOL_H
#define CF_ANALYSIS_CHANGES_POOL_H

#include "analysis/changes/judge.h"

/* Adds a finding, or returns why not. */
struct cf_attempt cf_advise_pool(const struct cf_judge *judge, struct cf_subject *subject);

/* `saved_bytes`, or less if the objects now share memory with other phases of the run: they fill an
 * earlier one's holes, or a later one takes the room of those that were freed. */
double cf_pool_saving_in_all_phases(const struct cf_judge *judge, const struct cf_subject *subject,
                                    double slot_bytes, double saved_bytes);

#endif
