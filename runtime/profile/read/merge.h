/* Many profiles as one file that loads as they do. Processes stay apart, since addresses compare
 * only within one; tables are stored once, threads' counters summed and unused room dropped.
 * Chunks, tables and members that this version does not know are kept as they are. */
#ifndef CF_PROFILE_READ_MERGE_H
#define CF_PROFILE_READ_MERGE_H

#include "profile/profile.h"

#include <stdio.h>

/* `out` must be empty and able to seek. Errors in writing are left in it for the caller. */
bool cf_profile_merge(struct cf_arena *arena, const char *const *paths, size_t path_count,
                      FILE *out, struct cf_reading_progress progress, struct cf_error *error);

#endif
