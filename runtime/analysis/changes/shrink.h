/* Closes a struct's holes where that saves memory or misses, and names the fields that would take
 * it one size class further. The struct's layout must be advisable. */
#ifndef CF_ANALYSIS_CHANGES_SHRINK_H
#define CF_ANALYSIS_CHANGES_SHRINK_H

#include "analysis/changes/judge.h"

/* Adds a finding, or returns why not. */
struct cf_attempt cf_advise_shrink(const struct cf_judge *judge, struct cf_subject *subject);

/* For a struct that no order makes smaller: adds a finding if changing one field would. */
void cf_advise_trim(const struct cf_judge *judge, struct cf_subject *subject);

#endif
