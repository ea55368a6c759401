/* The figures that describe how one struct is used. */
#ifndef CF_ANALYSIS_VISITS_USAGE_H
#define CF_ANALYSIS_VISITS_USAGE_H

#include "analysis/result/result.h"
#include "analysis/trace/trace.h"
#include "analysis/visits/visits.h"

/* Per field, the share of the visits that use it. Visits that miss are the ones that count, if
 * there are any. */
double *cf_field_shares(struct cf_arena *arena, const struct cf_visits *visits);

/* Fills in the misses, the figures per visit, the affinities and the source lines that miss. */
void cf_describe_usage(struct cf_arena *arena, const struct cf_trace *trace,
                       const struct cf_visits *visits, struct cf_struct_analysis *analysis);

/* After that, fills in the shares of the fields in its unions. `visits` has every struct's. */
void cf_describe_union_fields(const struct cf_profile *profile, const struct cf_visits *visits,
                              struct cf_struct_analysis *analysis);

/* Fills in the misses that belong to no struct, and their source lines. */
void cf_describe_unowned(struct cf_arena *arena, const struct cf_trace *trace,
                         struct cf_analysis *analysis);

/* A hot-cold finding that names the fields with the highest shares. */
struct cf_finding cf_hot_cold_finding(struct cf_arena *arena, const struct cf_struct *record,
                                      const double *field_shares);

#endif
