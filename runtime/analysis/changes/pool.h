/* Advises a pool for objects that are allocated one by one, where it brings those that are used
 * together closer, or saves much of the allocator's overhead. */
#ifndef CF_ANALYSIS_CHANGES_POOL_H
#define CF_ANALYSIS_CHANGES_POOL_H

#include "analysis/changes/judge.h"

/* Adds a finding, or returns why not. */
struct cf_attempt cf_advise_pool(const struct cf_judge *judge, struct cf_subject *subject);

#endif
