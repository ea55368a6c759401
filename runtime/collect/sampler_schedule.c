#include "collect/sampler_schedule.h"

#include "profile/format.h"
#include "support/numbers.h"

enum {
  /* The period over the root of the clock. A billion ticks then hold nearly CF_KEPT_BURSTS. */
  PERIOD_PER_ROOT = 750,
  MAX_NEWBORN = 2,
  SETTLEMENTS_PER_PERIOD = 16,
  LONE_SETTLEMENTS_PER_PERIOD = 4, /* no other thread depends on the clock */
};

/* The run's length is unknown, so the period grows with it: by a quarter each time at first, then
 * as its root, and in step with it once new bursts only replace old ones. */
static uint64_t usual_period_ticks(uint64_t clock_ticks) {
  uint64_t early = CF_BURST_TICKS + clock_ticks / 4;
  uint64_t later =
      CF_MAX(PERIOD_PER_ROOT * cf_square_root((double)clock_ticks), clock_ticks / CF_KEPT_BURSTS);
  return CF_MAX(CF_MIN(early, later), CF_BURST_TICKS);
}

void cf_schedule_begin_round(struct cf_schedule *schedule, uint32_t rate_percent) {
  /* Rounds that many threads join cost more, so they are rarer. */
  uint64_t crowd_percent = 100 * (CF_MAX(schedule->joined_count, 1) + UINT64_C(1)) / 2;
  uint64_t period = usual_period_ticks(schedule->clock_ticks) * crowd_percent / rate_percent + 1;
  schedule->period_ticks = period;
  /* The jitter keeps the rounds out of step with the program's own cycles. */
  schedule->next_round_ticks =
      schedule->clock_ticks + period / 2 + cf_random(&schedule->random_state) % period;
  schedule->round++;
  schedule->joined_count = schedule->newborn_count = 0;
}

bool cf_schedule_admit(struct cf_schedule *schedule, bool is_newborn) {
  if (schedule->joined_count == CF_MAX_THREADS_PER_ROUND)
    return false;
  /* A thread's start is typical of its work only if it is short. Others meet a round later on. */
  if (is_newborn && (schedule->last_lifetime_ticks > UINT64_C(2) * CF_BURST_TICKS ||
                     schedule->newborn_count == MAX_NEWBORN))
    return false;
  schedule->newborn_count += is_newborn;
  schedule->joined_count++;
  return true;
}

uint64_t cf_schedule_allowance_ticks(const struct cf_schedule *schedule, uint32_t thread_count) {
  if (cf_schedule_is_due(schedule))
    return 0;
  uint64_t share =
      schedule->period_ticks / (thread_count > 1 ? (uint64_t)SETTLEMENTS_PER_PERIOD * thread_count
                                                 : LONE_SETTLEMENTS_PER_PERIOD);
  return CF_MIN(CF_MAX(share, CF_BURST_TICKS), schedule->next_round_ticks - schedule->clock_ticks);
}
