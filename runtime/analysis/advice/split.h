/* Which members of a struct could move out, to make its objects smaller. */
#ifndef CF_ANALYSIS_ADVICE_SPLIT_H
#define CF_ANALYSIS_ADVICE_SPLIT_H

#include "analysis/replay/remap.h"
#include "analysis/result/result.h"

struct cf_split {
  struct cf_change change; /* without placements where nothing worth a replay could move out */
  uint32_t *fields;        /* the cold ones */
  uint32_t field_count;
};

/* The struct's layout must be predictable, and its objects lie stride_bytes apart. */
struct cf_split cf_plan_split(struct cf_arena *arena, const struct cf_profile *profile,
                              const struct cf_struct_analysis *analysis, uint32_t stride_bytes);

#endif
