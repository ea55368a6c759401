/* Advice from samples: the search proposes an order, and the replay decides. */
#ifndef CF_ANALYSIS_ADVICE_SAMPLE_ADVICE_H
#define CF_ANALYSIS_ADVICE_SAMPLE_ADVICE_H

#include "analysis/advice/advice.h"
#include "analysis/trace/trace.h"

/* For the structs that miss enough to matter: an order that replay confirms, or else a split. */
void cf_advise_from_samples(const struct cf_adviser *adviser, const struct cf_trace *trace,
                            const struct cf_visits *visits);

#endif
