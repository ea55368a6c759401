/* From a profile to findings and suggestions. One profile and one set of options always give one
 * answer. Misses are L1 data misses, estimated and scaled to the whole run. */
#ifndef CF_ANALYSIS_ANALYSIS_H
#define CF_ANALYSIS_ANALYSIS_H

#include "analysis/result/result.h"

struct cf_analysis_options {
  struct cf_cache cache; /* a 0 means as on the profiled machine */
  uint32_t effort;       /* multiplies the search's work; 0 means 1 */
  bool measure_only;     /* seek no better layout, so that all the effort goes into the estimates */
  /* Optional: told now and then how far the work is. */
  void (*progress)(void *context, uint32_t done, uint32_t total);
  void *progress_context;
};

/* A caller that knows more pins, as `apply` does, adds them to the profile's structs first. */
struct cf_analysis *cf_analyse(struct cf_arena *arena, const struct cf_profile *profile,
                               const struct cf_analysis_options *options);

#endif
