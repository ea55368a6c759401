/* Many profiles as one file that loads as they do. Processes stay apart, since addresses compare
 * only within one; tables are stored once, threads' counters summed and unused room dropped.
 * Chunks, tables and members that this version does not know are kept as they are.
 *
 * With a limit on the samples, the counts of all processes are summed, and burst_budget.h draws
 * their bursts. Of a process that is not drawn only the head stays, and the census if it holds a
 * highest peak. */
#ifndef CF_PROFILE_READ_MERGE_H
#define CF_PROFILE_READ_MERGE_H

#include "profile/profile.h"

#include <stdio.h>

struct cf_merge_options {
  uint64_t max_sample_bytes; /* 0 keeps everything */
  struct cf_reading_progress progress;
};

/* `out` must be empty and able to seek. Errors in writing are left in it for the caller. */
bool cf_profile_merge(struct cf_arena *arena, const char *const *paths, size_t path_count,
                      FILE *out, struct cf_merge_options options, struct cf_error *error);

#endif
