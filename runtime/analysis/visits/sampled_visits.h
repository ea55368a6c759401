/* Finds visits in the trace. */
#ifndef CF_ANALYSIS_VISITS_SAMPLED_VISITS_H
#define CF_ANALYSIS_VISITS_SAMPLED_VISITS_H

#include "analysis/trace/trace.h"
#include "analysis/visits/visits.h"

/* Per struct, a sample of its visits: more for those that miss more, and none for those that were
 * hardly seen. */
struct cf_visits *cf_sample_visits(struct cf_arena *arena, const struct cf_trace *trace,
                                   uint32_t effort);

#endif
