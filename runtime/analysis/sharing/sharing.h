/* False sharing: lines on which one thread writes while another uses other bytes. Costs are the L1
 * misses that passing the line between cores causes, estimated and scaled to the whole run. */
#ifndef CF_ANALYSIS_SHARING_SHARING_H
#define CF_ANALYSIS_SHARING_SHARING_H

#include "analysis/sharing/conflict_log.h"
#include "analysis/sharing/member_pairs.h"

struct cf_sharing {
  struct cf_sharing_verdict verdict;
  struct cf_pair_table pairs; /* its lists are null where no process had several threads */
  uint32_t line_bytes;
};

/* Returns at once where no two threads were sampled together. */
struct cf_sharing *cf_find_sharing(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_cache *cache);

/* The members that different threads use, and that should therefore lie on different lines. */
const struct cf_member_pair *cf_sharing_pairs(const struct cf_sharing *sharing,
                                              uint32_t struct_index, uint32_t *count);

#endif
