/* Advice from counts alone. It takes objects to start on a line and to be out of the cache, so it
 * asks for a larger gain than advice from samples does. */
#ifndef CF_ANALYSIS_ADVICE_COUNT_ADVICE_H
#define CF_ANALYSIS_ADVICE_COUNT_ADVICE_H

#include "analysis/advice/advice.h"

/* For the structs that are listed: an order that puts the busy members on the fewest lines. */
void cf_advise_from_counts(const struct cf_adviser *adviser,
                           struct cf_struct_analysis *const *structs, uint32_t count);

#endif
