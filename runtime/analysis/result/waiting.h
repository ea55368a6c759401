/* Where the run waited for memory. A share is of the run's user CPU time, from 0 to 1. */
#ifndef CF_ANALYSIS_RESULT_WAITING_H
#define CF_ANALYSIS_RESULT_WAITING_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the profile tells where the time went, or why not. */
enum cf_timing {
  CF_TIMING_ABSENT, /* an older profile, no samples, or timing was turned off */
  CF_TIMING_NO_CLOCK,
  CF_TIMING_TOO_SHORT,
  CF_TIMING_MEASURED,
};

/* What answers an L1 miss. A prefetched line was on its way before it was asked for. */
enum cf_level { CF_LEVEL_PREFETCHED, CF_LEVEL_L2, CF_LEVEL_L3, CF_LEVEL_MEMORY, CF_LEVEL_COUNT };

struct cf_waiting_line {
  uint32_t site;         /* stands for every site on its source line */
  uint32_t struct_index; /* the struct that it waits for most, or CF_NONE */
  double share;
};

/* Of one struct, its embedded objects included, or of the whole program. */
struct cf_waits_for {
  double share;
  double served_by[CF_LEVEL_COUNT]; /* shares of the misses; all 0 where none was sampled */
  double *field_shares;             /* per field of a struct that waits; else null */
  struct cf_waiting_line *lines;    /* worst first */
  uint32_t line_count;
};

static inline bool cf_has_levels(const struct cf_waits_for *waits) {
  for (int level = 0; level < CF_LEVEL_COUNT; level++)
    if (waits->served_by[level] > 0)
      return true;
  return false;
}

#endif
