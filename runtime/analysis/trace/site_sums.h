/* Sums misses or waiting by site, and then by source line. */
#ifndef CF_ANALYSIS_TRACE_SITE_SUMS_H
#define CF_ANALYSIS_TRACE_SITE_SUMS_H

#include "profile/profile.h"

struct cf_site_sum {
  uint32_t site, struct_index; /* the struct may be CF_NONE */
  double amount;
};

/* All zeros holds none. */
struct cf_site_sums {
  struct cf_site_sum *sums;
  uint32_t count;
  struct cf_map indices; /* by struct and site */
};

void cf_add_site_sum(struct cf_arena *arena, struct cf_site_sums *sums, struct cf_site_sum more);

/* One sum for each source line, largest first. The line's worst site and struct stand for it. */
struct cf_site_sum *cf_sum_by_line(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_site_sums *sums, uint32_t *line_count);

#endif
