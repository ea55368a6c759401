/* Names the two sides of an invalidation, at the level where a change of layout could separate
 * them. For `a.in.x` and `a.in.y` that is the inner struct; for `a.in.x` and `a.z` it is the outer.
 */
#ifndef CF_ANALYSIS_SHARING_CONFLICT_H
#define CF_ANALYSIS_SHARING_CONFLICT_H

#include "analysis/result/result.h"
#include "analysis/sharing/hot_ranges.h"

/* False sharing between two fields, or between memory of no known struct. */
struct cf_conflict {
  struct cf_sharing_side sides[2];
  /* What each side is judged as: a member of a struct, or CF_NONE twice. It differs from the side's
   * own struct where the field is inherited. */
  uint32_t structs[2], members[2];
  uint64_t identities[2]; /* equal for the same field, variable or source line */
  enum cf_sharing_scope scope;
  uint32_t lower_side; /* the one at the lower address */
  double misses;
};

/* A field of a struct, or CF_NONE twice. */
struct cf_field_ref {
  uint32_t struct_index, field;
};

/* Misses as a count, rounded down. */
static inline uint64_t cf_whole_misses(double misses) {
  return misses < 0x1p63 ? (uint64_t)misses : INT64_MAX;
}

/* Sets all but the threads, the processes and the misses. */
struct cf_conflict cf_describe_conflict(const struct cf_profile *profile,
                                        const struct cf_hot_range *const ranges[2]);

/* The innermost field that holds the range, if any; returns its identity as in cf_conflict. */
uint64_t cf_identify_range(const struct cf_profile *profile, const struct cf_hot_range *range,
                           struct cf_field_ref *field);

#endif
