/* Finds false sharing: lines on which one thread writes while another uses other bytes. In go the
 * bursts that threads gave at the same time; out come the conflicts between fields, and the pairs
 * of members that no new order may put on one line.
 *
 *   rounds.h         which bursts ran at the same time
 *   shared_memory.h  the same for the bursts of different processes
 *   hot_ranges.h     the bytes that each of them kept using, and how often
 *   borders.h        where those may lie in the plain build
 *   field_path.h     which field those bytes are
 *   invalidations.h  on one line, whose writes cost whom how many misses
 *   conflict.h       between which fields that is
 *   conflict_log.h   the sums over all rounds, less what is chance or true sharing
 *   member_pairs.h   which members must stay apart, for the search
 *   padding.h        a layout that separates them
 *   findings.h       all that, as findings and suggestions
 *
 * Say one thread keeps writing bytes 0-7 of a line, and another bytes 8-15, as often. Half of each
 * one's writes follow the other's, and so miss. If the bytes are `ring.head` and `ring.tail`, and a
 * second round shows the same, the two fields conflict, and padding goes between them.
 *
 * Costs are the L1 misses from passing the line between cores, scaled to the whole run. */
#ifndef CF_ANALYSIS_SHARING_SHARING_H
#define CF_ANALYSIS_SHARING_SHARING_H

#include "analysis/sharing/conflict_log.h"
#include "analysis/sharing/member_pairs.h"

struct cf_sharing {
  struct cf_sharing_summary summary;
  struct cf_pair_table pairs; /* its lists are null where no two threads were sampled together */
  uint32_t line_bytes;
};

/* Returns at once where no two threads were sampled together. */
struct cf_sharing *cf_find_sharing(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_cache *cache);

/* The members that different threads use, and that should therefore lie on different lines. */
const struct cf_member_pair *cf_sharing_pairs(const struct cf_sharing *sharing,
                                              uint32_t struct_index, uint32_t *count);

#endif
