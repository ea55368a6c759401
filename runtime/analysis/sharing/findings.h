/* Turns conflicts into findings and padded suggestions. Conflicts that have a field in common make
 * one finding, which shows the worst of them. */
#ifndef CF_ANALYSIS_SHARING_FINDINGS_H
#define CF_ANALYSIS_SHARING_FINDINGS_H

#include "analysis/layout/nesting.h"
#include "analysis/sharing/sharing.h"

/* Adds the findings and the contended fields, and pads the suggestions. */
void cf_sharing_add_findings(struct cf_arena *arena, const struct cf_sharing *sharing,
                             const struct cf_nesting *nestings, struct cf_analysis *analysis);

#endif
