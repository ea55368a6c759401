/* Turns visits into suggestions and findings. */
#ifndef CF_ANALYSIS_ADVICE_H
#define CF_ANALYSIS_ADVICE_H

#include "analysis/search.h"
#include "analysis/sharing.h"

struct cf_adviser {
  struct cf_arena *arena;
  const struct cf_analysis_options *options;
  struct cf_analysis *analysis;
  const struct cf_nesting *nestings;
  const struct cf_sharing *sharing;
  uint32_t effort;
};

/* For the structs that miss enough to matter: an order that replay confirms, or else a split. */
void cf_advise_from_samples(const struct cf_adviser *adviser, const struct cf_trace *trace,
                            const struct cf_visits *visits);

/* For the structs that are listed: an order that puts the busy members on the fewest lines. */
void cf_advise_from_counts(const struct cf_adviser *adviser,
                           struct cf_struct_analysis *const *structs, uint32_t count);

uint32_t cf_struct_index(const struct cf_adviser *adviser,
                         const struct cf_struct_analysis *analysis);

/* One search for a struct whose layout is advisable. The result lives in the adviser's arena and
 * honours every pin. */
struct cf_search_result cf_search_struct(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                         const struct cf_visits *visits, bool may_shrink,
                                         uint64_t work);

void cf_report_progress(const struct cf_adviser *adviser, uint32_t done, uint32_t total);

#endif
