/* Which bursts show threads at work in the same stretch of time. */
#ifndef CF_ANALYSIS_SHARING_ROUNDS_H
#define CF_ANALYSIS_SHARING_ROUNDS_H

#include "profile/profile.h"

/* The sampler lets no more threads join a round. */
enum { CF_MAX_PARTIES = 16 };

/* The bursts of one round, each of another thread. */
struct cf_round {
  const struct cf_burst *parties[CF_MAX_PARTIES];
  uint32_t party_count;
};

/* The rounds of every process in which several threads were sampled, in order. */
struct cf_round *cf_list_rounds(struct cf_arena *arena, const struct cf_profile *profile,
                                uint32_t *round_count);

enum cf_overlap {
  CF_OVERLAP_NONE,     /* one may have been waiting for the other */
  CF_OVERLAP_RUNNABLE, /* with a core each, they would have run together */
  CF_OVERLAP_RUNNING,  /* they did */
};

enum cf_overlap cf_overlap_of(const struct cf_burst_chunk *one, const struct cf_burst_chunk *other);

#endif
