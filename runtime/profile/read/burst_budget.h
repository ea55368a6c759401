/* Keeps the bursts of very many processes within a fixed amount of memory, by priority sampling:
 * whole processes are kept, by chance but favouring those that did most work, and their bursts are
 * weighted to stand for the others. The same processes in the same order give the same choice. */
#ifndef CF_PROFILE_READ_BURST_BUDGET_H
#define CF_PROFILE_READ_BURST_BUDGET_H

#include "profile/profile.h"

struct cf_held_bursts;

/* Starts as {.scratch, .limit_bytes}. */
struct cf_burst_budget {
  struct cf_arena *scratch;
  uint64_t limit_bytes, held_bytes;
  double least_priority; /* the highest that was ever dropped */
  struct cf_held_bursts *held;
  uint32_t held_count;
};

/* Takes over `encoded`, the arena of the bursts' events, and leaves it empty. */
void cf_budget_add(struct cf_burst_budget *budget, uint32_t process, const struct cf_burst *bursts,
                   uint32_t burst_count, struct cf_arena *encoded);

/* Gives the profile the bursts that were kept, and `arena` their memory. */
void cf_budget_finish(struct cf_burst_budget *budget, struct cf_arena *arena,
                      struct cf_profile *profile);

#endif
