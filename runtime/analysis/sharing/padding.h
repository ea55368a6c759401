/* The padding that separates members. It holds wherever the struct's own alignment lets an object
 * start, so it asks nothing new of malloc, as alignas would. */
#ifndef CF_ANALYSIS_SHARING_PADDING_H
#define CF_ANALYSIS_SHARING_PADDING_H

#include "analysis/result/result.h"

/* `start` with each pair on different lines, perhaps regrouped to need fewer bytes; or null where
 * the pins allow neither. */
struct cf_suggestion *cf_separate_members(struct cf_arena *arena, const struct cf_struct *record,
                                          const struct cf_suggestion *start,
                                          const struct cf_member_pair *pairs, uint32_t pair_count,
                                          uint32_t line_bytes);

/* `start` with padding at its end, so that the shared members share no line with the same ones of
 * the next element or, if `is_array` is false, with anything that follows. Null if pins forbid. */
struct cf_suggestion *cf_separate_objects(struct cf_arena *arena, const struct cf_struct *record,
                                          const struct cf_suggestion *start, const bool *is_shared,
                                          bool is_array, uint32_t line_bytes);

#endif
