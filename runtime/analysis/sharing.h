/* False sharing: lines on which one thread writes while another uses other bytes. Costs are the L1
 * misses that passing the line between cores causes, estimated and scaled to the whole run. */
#ifndef CF_ANALYSIS_SHARING_H
#define CF_ANALYSIS_SHARING_H

#include "analysis/analysis.h"

struct cf_sharing;

/* Returns at once where no two threads were sampled together. */
struct cf_sharing *cf_find_sharing(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_cache *cache);

/* The members that different threads use, and that should therefore lie on different lines. */
const struct cf_member_pair *cf_sharing_pairs(const struct cf_sharing *sharing,
                                              uint32_t struct_index, uint32_t *count);

/* Adds the findings and the contended fields, and pads the suggestions. */
void cf_sharing_add_findings(struct cf_arena *arena, const struct cf_sharing *sharing,
                             struct cf_analysis *analysis);

/* The stack that most often led to the site, or CF_NONE. The thread may be CF_NONE, for any. */
uint32_t cf_stack_of_site(const struct cf_profile *profile, uint32_t site, uint32_t thread);

#endif
