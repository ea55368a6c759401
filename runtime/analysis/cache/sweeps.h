/* Which lines a prefetcher fetches though nothing uses them. Where misses move through a page in
 * short steps, it takes them for a stream, and fetches the lines between them too.
 *
 * Say a loop reads the first line of each 128-byte object. It misses lines 0, 2 and 4, and lines 1
 * and 3 are fetched as well. With objects of 256 bytes, only lines 0, 4 and 8 are. */
#ifndef CF_ANALYSIS_CACHE_SWEEPS_H
#define CF_ANALYSIS_CACHE_SWEEPS_H

#include <stdbool.h>
#include <stdint.h>

enum { CF_SWEEP_LINES = 64, CF_FOLLOWED_SWEEPS = 64 };

/* Misses in one page, each near the one before. */
struct cf_sweep {
  uint64_t missed_lines, fetched_lines; /* a bit for each line of the page */
  uint32_t first_line, last_line;
  uint32_t last_object, step_count; /* from one object to the next */
  bool is_stream;
};

/* All zeros has seen no miss. */
struct cf_sweeps {
  struct cf_sweep by_page[CF_FOLLOWED_SWEEPS];
};

/* What a miss does in its sweep. */
struct cf_sweep_step {
  uint32_t passed_count; /* of the lines that are now fetched unused */
  bool was_passed;       /* its own line was one, as in an object that is read back to front */
  bool follows_partner;  /* the other line of its aligned pair has been fetched */
  bool is_stream;
};

/* Notes a miss in an object. Lines are skipped where objects lie `skipping_lines` apart or more. */
struct cf_sweep_step cf_sweeps_follow(struct cf_sweeps *sweeps, uint32_t object, uint32_t line,
                                      uint32_t skipping_lines);

#endif
