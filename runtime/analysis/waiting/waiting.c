#include "analysis/waiting/waiting.h"

#include "analysis/waiting/thresholds.h"
#include "support/numbers.h"

static struct cf_delay present_delay(const struct cf_waiting *waiting,
                                     const struct cf_trace_burst *burst) {
  const struct cf_trace *trace = waiting->trace;
  struct cf_miss_window window = {.latencies = waiting->latencies,
                                  .costs = waiting->latencies->present_costs};
  for (uint32_t i = burst->first_counted; i < burst->end; i++)
    if (trace->touches[i].missed)
      cf_price_miss(&window, i,
                    trace->touches[i].block >> (trace->line_shift - trace->block_shift));
  return window.sum;
}

/* Stalls get no more than the measured time. Timed loads cannot see what a stream of prefetched
 * lines costs, since timing slows the program until the prefetcher is ahead. So the time that is
 * left decides whether transfers held the program up. */
static struct cf_burst_fit fit_burst(const struct cf_burst_time *time, struct cf_delay delay) {
  double busy_ns = time->cycles * NS_PER_CYCLE;
  struct cf_burst_fit fit = {1, 1, busy_ns, delay};
  if (time->most_ns <= 0)
    return fit;
  double room_ns = CF_MAX(time->most_ns - SURE_SHARE_OF_CYCLES * busy_ns, 0);
  if (delay.stall_ns > room_ns)
    fit.stall_factor = room_ns / delay.stall_ns;
  double left_ns = CF_MAX(time->least_ns - fit.stall_factor * delay.stall_ns, 0);
  double slowness = delay.transfer_ns > 0 ? left_ns / delay.transfer_ns : FREE_OF_TRANSFER;
  if (slowness <= 1) {
    fit.transfer_factor = slowness;
  } else if (slowness < FREE_OF_TRANSFER && busy_ns < delay.transfer_ns) {
    /* The arithmetic may be as much slower than expected as the transfers are. */
    fit.transfer_factor = CF_MIN(slowness, BOUND_BY_TRANSFER);
    double doubt = (slowness - fit.transfer_factor) / (FREE_OF_TRANSFER - BOUND_BY_TRANSFER);
    fit.hidden_transfer_ns =
        fit.transfer_factor * (busy_ns + doubt * (delay.transfer_ns - busy_ns));
  } else {
    fit.hidden_transfer_ns = left_ns;
  }
  return fit;
}

static double waited_ns(const struct cf_burst_fit *fit, struct cf_delay delay) {
  return fit->stall_factor * delay.stall_ns +
         CF_MAX(fit->transfer_factor * delay.transfer_ns - fit->hidden_transfer_ns, 0);
}

/* The measured time may hold the kernel's, so it counts only as far as the code explains it. */
static double not_waited_ns(const struct cf_burst_time *time, double wait_ns) {
  double busy_ns = time->cycles * NS_PER_CYCLE;
  if (time->most_ns <= 0)
    return busy_ns;
  return CF_MIN(CF_MAX(time->least_ns - wait_ns, SURE_SHARE_OF_CYCLES * busy_ns),
                busy_ns / SURE_SHARE_OF_CYCLES);
}

/* Of all processes, scaled up for those that have none; 0 if too many have none. */
struct user_time {
  double ns;
  double ns_per_precision; /* The sampler's own time grows with the precision. */
};

static struct user_time measured_user_time(const struct cf_profile *profile) {
  struct user_time sum = {0};
  double work = 0;
  double timed_work = 0;
  for (uint32_t i = 0; i < profile->process_count; i++) {
    const struct cf_process *process = &profile->processes[i];
    sum.ns += (double)process->header.user_ns;
    sum.ns_per_precision += (double)process->header.user_ns / cf_process_precision(process);
  }
  for (const struct cf_burst *burst = profile->bursts;
       burst < profile->bursts + profile->burst_count; burst++) {
    work += (double)burst->header.represented_work;
    if (profile->processes[burst->process].header.user_ns)
      timed_work += (double)burst->header.represented_work;
  }
  double scale = timed_work > MIN_TIMED_SHARE_OF_WORK * work ? work / timed_work : 0;
  return (struct user_time){scale * sum.ns, scale * sum.ns_per_precision};
}

static enum cf_timing timing_of(const struct cf_trace *trace, struct user_time time) {
  const struct cf_timeline *timeline = trace->timeline;
  if (timeline->badly_clocked_burst_count > timeline->clocked_burst_count)
    return CF_TIMING_NO_CLOCK;
  if (time.ns > 0 && timeline->clocked_burst_count >= MIN_TIMED_SHARE_OF_WORK * trace->burst_count)
    return time.ns_per_precision >= MIN_TIMED_RUN_NS ? CF_TIMING_MEASURED : CF_TIMING_TOO_SHORT;
  for (uint32_t i = 0; i < trace->profile->process_count; i++)
    if (trace->profile->processes[i].header.flags & CF_PROCESS_NO_CLOCK)
      return CF_TIMING_NO_CLOCK;
  return CF_TIMING_ABSENT;
}

struct cf_waiting *cf_waiting_new(struct cf_arena *arena, const struct cf_trace *trace) {
  struct user_time user_time = measured_user_time(trace->profile);
  struct cf_waiting *waiting = CF_NEW(arena, struct cf_waiting, 1);
  *waiting = (struct cf_waiting){.trace = trace,
                                 .latencies = cf_latencies_new(arena, trace),
                                 .fits = CF_NEW(arena, struct cf_burst_fit, trace->burst_count),
                                 .user_ns = user_time.ns,
                                 .timing = timing_of(trace, user_time)};
  double wait_ns = 0;
  double modelled_ns = 1;
  for (uint32_t i = 0; i < trace->burst_count; i++) {
    struct cf_burst_time time = trace->timeline->bursts[i];
    if (waiting->timing != CF_TIMING_MEASURED)
      time.least_ns = time.most_ns = 0;
    waiting->fits[i] = fit_burst(&time, present_delay(waiting, &trace->bursts[i]));
    double own_wait_ns = waited_ns(&waiting->fits[i], waiting->fits[i].present);
    wait_ns += trace->bursts[i].weight * own_wait_ns;
    modelled_ns += trace->bursts[i].weight * (own_wait_ns + not_waited_ns(&time, own_wait_ns));
  }
  if (waiting->timing != CF_TIMING_MEASURED)
    waiting->user_ns = modelled_ns;
  /* Bursts that add up to more than the run have hit its slow phases too often. */
  waiting->share_per_ns =
      1 / CF_MAX(CF_MAX(waiting->user_ns, modelled_ns), wait_ns / MAX_WAIT_SHARE);
  return waiting;
}

double cf_wait_share(const struct cf_waiting *waiting, uint32_t burst, struct cf_delay delay) {
  return waited_ns(&waiting->fits[burst], delay) * waiting->trace->bursts[burst].weight *
         waiting->share_per_ns;
}

double cf_invalidation_share(double user_ns, uint64_t invalidation_count) {
  return (double)invalidation_count * INVALIDATION_NS / user_ns;
}
