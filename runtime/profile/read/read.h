/* From saved bytes to a cf_profile. Any bytes are safe: each step checks what it passes on.
 *
 *   chunk_stream    cuts a file into chunks
 *   tables          checks a unit's tables
 *   process_reader  gathers the chunks of one process, and adds up its threads' counters
 *   run_counts      works out how often each run of code ran
 *   read            sums the processes, and numbers the sites of all units
 *   struct_builder  multiplies that out into counts for each field and source line, and has
 *                   runtime/pins work out the pins from the facts of all units
 *   burst_budget    bounds the room that the bursts of very many processes take
 *   merge           writes the processes out again, as one file
 *
 * For example, a run with the terms (+1, counter 0) and (-1, counter 1) ran 7 times if those
 * counters stand at 10 and 3. If it loads `price` twice, that field gets 14 loads. */
#ifndef CF_PROFILE_READ_H
#define CF_PROFILE_READ_H

#include "profile/profile.h"

/* Sums the files. Returns null and sets the error at the first that cannot be used. */
struct cf_profile *cf_profile_load(struct cf_arena *arena, const char *const *paths,
                                   size_t path_count, struct cf_error *error);

struct cf_profile *cf_profile_load_watched(struct cf_arena *arena, const char *const *paths,
                                           size_t path_count, struct cf_reading_progress progress,
                                           struct cf_error *error);

/* Sums a live process's own chunks, which must outlast the result. */
struct cf_profile *cf_profile_from_chunks(struct cf_arena *arena, const struct cf_chunk_span *spans,
                                          size_t span_count, struct cf_error *error);

#endif
