#include "collect/sample/run_time.h"

#include "collect/store/store.h"
#include "support/numbers.h"

enum {
  /* A shorter stretch shows the poll's own time, and one inner loop. */
  MIN_STRETCH_WORK = CF_PACED_STRETCH_WORK / 4,
  /* What it takes to record and encode an event, with its share of the batch's end. */
  TRACED_EVENT_NS = 6,
};

static struct {
  struct cf_cpu_times last, sum;
  uint64_t tracing_ns;
  bool runs;
} user_time;

uint64_t cf_pace_start(struct cf_pace *pace, uint64_t work_left, uint64_t poll_work) {
  if (!cf_is_timing())
    return CF_MIN(work_left, poll_work);
  if (!pace->first_ticks)
    poll_work = CF_MIN(poll_work, CF_PACED_STRETCH_WORK);
  if (work_left >= CF_PACED_STRETCH_WORK + MIN_STRETCH_WORK)
    work_left -= CF_PACED_STRETCH_WORK;
  pace->start_ticks = cf_cpu_ticks_in_order();
  return CF_MIN(work_left, poll_work);
}

void cf_pace_stop(struct cf_pace *pace, uint64_t work) {
  uint64_t start_ticks = pace->start_ticks;
  pace->start_ticks = 0;
  if (!start_ticks || work < MIN_STRETCH_WORK || !cf_is_timing())
    return;
  uint64_t ticks = cf_multiply_saturating(cf_cpu_ticks_in_order() - start_ticks, CF_PACE_WORK);
  pace->latest_ticks = (uint32_t)CF_MIN(ticks / work + 1, UINT32_MAX);
  if (!pace->first_ticks)
    pace->first_ticks = pace->latest_ticks;
}

static uint64_t user_ns(void) {
  const struct cf_cpu_times *sum = &user_time.sum;
  double user_share = sum->coarse_ns ? (double)sum->coarse_user_ns / (double)sum->coarse_ns : 1;
  uint64_t all_ns = (uint64_t)((double)sum->exact_ns * CF_MIN(user_share, 1));
  return all_ns - CF_MIN(user_time.tracing_ns, all_ns / 2) + 1;
}

void cf_user_time_run(bool runs) {
  if (!cf_options.timing || !cf_options.sampling_rate)
    return;
  if (!cf_is_timing()) {
    cf_store_note_time(0, CF_PROCESS_NO_CLOCK);
    return;
  }
  struct cf_cpu_times now = cf_process_cpu_times();
  if (user_time.runs && now.exact_ns > user_time.last.exact_ns) {
    user_time.sum.exact_ns += now.exact_ns - user_time.last.exact_ns;
    user_time.sum.coarse_ns += now.coarse_ns - user_time.last.coarse_ns;
    user_time.sum.coarse_user_ns += now.coarse_user_ns - user_time.last.coarse_user_ns;
    cf_store_note_time(user_ns(), 0);
  }
  user_time.last = now;
  user_time.runs = runs;
}

void cf_user_time_note_burst(uint32_t event_count) {
  user_time.tracing_ns += (uint64_t)event_count * TRACED_EVENT_NS;
}

void cf_user_time_clear(void) { memset(&user_time, 0, sizeof user_time); }
