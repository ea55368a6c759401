/* Advises moving a struct's cold members out, or an array for each field, where that saves much on
 * top of its other findings. The struct's layout must be advisable. */
#ifndef CF_ANALYSIS_CHANGES_SPLIT_H
#define CF_ANALYSIS_CHANGES_SPLIT_H

#include "analysis/changes/judge.h"

/* Adds a finding, or returns why not. */
struct cf_attempt cf_advise_split(const struct cf_judge *judge, struct cf_subject *subject);

/* For a struct that no split makes faster: adds a finding if few objects use a large part of it. */
void cf_advise_first_use(const struct cf_judge *judge, struct cf_subject *subject);

#endif
