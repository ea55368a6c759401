/* Which bursts show threads at work at the same time. */
#ifndef CF_ANALYSIS_SHARING_ROUNDS_H
#define CF_ANALYSIS_SHARING_ROUNDS_H

#include "profile/profile.h"

/* The bursts of one round, each of another thread. */
struct cf_round {
  const struct cf_burst *bursts[CF_MAX_THREADS_PER_ROUND];
  uint32_t burst_count;
  /* Then the others are known to have run beside the first, and only its misses count. */
  bool is_across_processes;
};

/* The rounds of every process in which several threads were sampled, in order. */
struct cf_round *cf_list_rounds(struct cf_arena *arena, const struct cf_profile *profile,
                                uint32_t *round_count);

/* How far two bursts show their threads running at the same time. */
enum cf_overlap {
  CF_OVERLAP_NONE,    /* one may have been waiting for the other */
  CF_OVERLAP_PARTIAL, /* for most of the shorter burst; or they would have, with a core each */
  CF_OVERLAP_FULL,    /* for most of both, and neither woke once the other had begun */
};

enum cf_overlap cf_overlap_of(const struct cf_burst_chunk *one, const struct cf_burst_chunk *other);

/* Of the bursts that use some bytes: when the first ended and the last began. All zeros is none. */
struct cf_use_times {
  uint64_t first_end_ns, last_start_ns;
};

void cf_add_use_times(struct cf_use_times *times, struct cf_use_times more);

/* Whether each was used after the other, which cannot happen where one thread hands an object
 * over to another. */
bool cf_uses_alternate(const struct cf_use_times times[2]);

#endif
