#include "collect/sample/schedule.h"

#include "profile/format.h"
#include "support/numbers.h"

enum {
  /* In mid-run the period is this many times the square root of the total work. A billion accesses
   * then nearly fill the reservoir. */
  PERIOD_PER_ROOT = 750,
  MAX_NEW_THREADS_PER_ROUND = 2,
  /* Of each thread: the total lags behind by their pending work, and so a round begins late. */
  FLUSHES_PER_PERIOD = 16,
  SINGLE_THREAD_FLUSHES_PER_PERIOD = 4, /* no other thread depends on the total */
  /* How long a function may wait for its first burst, and for a later one, by its own work. */
  FIRST_WAIT_PERCENT_OF_PERIOD = 25,
  LATER_WAIT_PERCENT_OF_PERIOD = 150,
};

/* The run's length is unknown, so the period grows with it: by a quarter each time at first, then
 * as its root, and in step with it once new bursts only replace old ones. A higher
 * precision raises the rate and the kept bursts alike, so it does not move that point. */
static uint64_t usual_period_work(uint64_t total_work) {
  uint64_t early = CF_BURST_WORK + total_work / 4;
  uint64_t later =
      CF_MAX(PERIOD_PER_ROOT * cf_square_root((double)total_work), total_work / CF_KEPT_BURSTS);
  return CF_MAX(CF_MIN(early, later), CF_BURST_WORK);
}

void cf_schedule_begin_round(struct cf_schedule *schedule, uint32_t rate_percent) {
  /* Rounds that many threads join cost more, so they are rarer. */
  uint64_t cost_percent = 100 * (CF_MAX(schedule->joined_count, 1) + UINT64_C(1)) / 2;
  uint64_t period = usual_period_work(schedule->total_work) * cost_percent / rate_percent + 1;
  schedule->period_work = period;
  schedule->last_due_work = CF_MAX(schedule->total_work, schedule->next_round_work);
  /* The jitter keeps the rounds out of step with the program's own cycles. */
  schedule->next_round_work =
      schedule->last_due_work + period / 2 + cf_random(&schedule->random_state) % period;
  schedule->round++;
  schedule->joined_count = schedule->new_thread_count = 0;
}

bool cf_schedule_is_early_round_due(const struct cf_schedule *schedule,
                                    struct cf_function_wait *wait, uint64_t work) {
  wait->work += work;
  uint64_t percent =
      wait->has_had_burst ? LATER_WAIT_PERCENT_OF_PERIOD : FIRST_WAIT_PERCENT_OF_PERIOD;
  return wait->work >= CF_MAX(schedule->period_work / 100 * percent, UINT64_C(4) * CF_BURST_WORK) &&
         schedule->total_work >= schedule->last_due_work;
}

bool cf_schedule_admit(struct cf_schedule *schedule, bool is_new_thread) {
  if (schedule->joined_count == CF_MAX_THREADS_PER_ROUND)
    return false;
  /* A thread's start is typical of its work only if threads are short-lived. Longer ones can wait
   * for a later round. */
  if (is_new_thread && (schedule->last_lifetime_work > UINT64_C(2) * CF_BURST_WORK ||
                        schedule->new_thread_count == MAX_NEW_THREADS_PER_ROUND))
    return false;
  schedule->new_thread_count += is_new_thread;
  schedule->joined_count++;
  return true;
}

uint64_t cf_schedule_max_pending_work(const struct cf_schedule *schedule, uint32_t thread_count) {
  if (cf_schedule_is_due(schedule))
    return 0;
  uint64_t share =
      schedule->period_work / (thread_count > 1 ? (uint64_t)FLUSHES_PER_PERIOD * thread_count
                                                : SINGLE_THREAD_FLUSHES_PER_PERIOD);
  return CF_MIN(CF_MAX(share, CF_BURST_WORK), schedule->next_round_work - schedule->total_work);
}
