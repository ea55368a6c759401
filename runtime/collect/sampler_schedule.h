/* When rounds begin. The clock is the work of all threads together, in ticks, so a program with
 * one thread is sampled at the same places in every run. */
#ifndef CF_COLLECT_SAMPLER_SCHEDULE_H
#define CF_COLLECT_SAMPLER_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

enum {
  CF_BURST_TICKS = 30000,
  CF_KEPT_BURSTS = 112,
};

/* All zeros is the start of a run, where the first round is due at once. */
struct cf_schedule {
  uint64_t clock_ticks, next_round_ticks, period_ticks;
  uint64_t random_state;
  uint64_t last_lifetime_ticks; /* of the thread that ended last */
  uint32_t round;
  uint32_t joined_count, newborn_count; /* in this round */
};

/* Whether the clock has reached the next round. */
static inline bool cf_schedule_is_due(const struct cf_schedule *schedule) {
  return schedule->clock_ticks >= schedule->next_round_ticks;
}

void cf_schedule_begin_round(struct cf_schedule *schedule, uint32_t rate_percent);

/* Whether a thread that has just learnt of the round may trace a burst in it. */
bool cf_schedule_admit(struct cf_schedule *schedule, bool is_newborn);

/* How much work a thread may do before it must add it to the clock. */
uint64_t cf_schedule_allowance_ticks(const struct cf_schedule *schedule, uint32_t thread_count);

#endif
