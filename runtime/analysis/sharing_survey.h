/* What the samples say about sharing, before it is put into an analysis. */
#ifndef CF_ANALYSIS_SHARING_SURVEY_H
#define CF_ANALYSIS_SHARING_SURVEY_H

#include "analysis/sharing_clash_log.h"
#include "analysis/sharing_pairs.h"

struct cf_sharing {
  struct cf_sharing_verdict verdict;
  struct cf_pair_table pairs; /* its lists are null where no process had several threads */
  uint32_t line_bytes;
};

/* A double as a count of misses. */
static inline uint64_t cf_whole_misses(double misses) {
  return misses < 0x1p63 ? (uint64_t)misses : INT64_MAX;
}

/* As cf_stack_of_site, for a thread of one process; either may be CF_NONE. */
uint32_t cf_stack_in_process(const struct cf_profile *profile, uint32_t site, uint32_t process,
                             uint32_t thread);

#endif
