/* Advises starting a struct's arrays on a line, where its elements straddle lines that they would
 * fit. Single objects are left to a pool: aligning each one spreads them out, which costs more. */
#ifndef CF_ANALYSIS_CHANGES_ALIGN_H
#define CF_ANALYSIS_CHANGES_ALIGN_H

#include "analysis/changes/judge.h"

/* Adds a finding, or returns why not. */
struct cf_attempt cf_advise_align(const struct cf_judge *judge, struct cf_subject *subject);

#endif
