/* What a comparison of two builds finds. */
#ifndef CF_TOOLS_CHANGES_H
#define CF_TOOLS_CHANGES_H

#include "analysis/result/result.h"
#include "layout_change.h"

/* An effort for the analysis that is enough to use every burst of a long run. */
enum { CF_MEASURING_EFFORT = 16 };

/* Misses; without samples, the cache lines touched, as far as counts tell. */
struct cf_cost_change {
  double before, after; /* both for the earlier run's amount of work */
  double noise;     /* a difference that sampling can make, or new code where a replay is whole */
  bool is_replayed; /* `before` comes from the later run's samples with the earlier layout */
};

struct cf_struct_change {
  const struct cf_struct_analysis *before, *after;
  struct cf_layout_change layout;
  struct cf_cost_change cost;
  struct cf_cost_change wait_ns;
  double doubted_misses; /* a difference that new code can make, whatever the layout */
};

struct cf_comparison {
  struct cf_struct_change *changes; /* where the layout differs; the largest rise in cost first */
  uint32_t change_count;
  uint32_t matched_count, added_count, removed_count; /* touched structs */
  struct cf_map changes_by_new_id;
  double work_ratio; /* later to earlier; 0 where the runs have no counts in common */
  /* Of each run's work, where misses are compared. The ratio leaves that out. */
  double unsampled_share_before, unsampled_share_after;
  bool has_misses;
  struct cf_cost_change total;
  const struct cf_census *census_before, *census_after; /* either may be null */
  bool is_before_timed, is_after_timed;
  bool is_before_incomplete, is_after_incomplete; /* the profile could not grow */
  struct cf_cost_change user_ns, wait_ns;         /* of the whole program */
};

#endif
