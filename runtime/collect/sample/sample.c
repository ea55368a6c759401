/* A poll takes no lock: the thread only adds to its pending work. Now and then it takes the lock
 * and flushes that work to the schedule, which may begin a round, and to the reservoir, which
 * adds it to the weights of the kept bursts. */
#include "collect/sample/sample.h"

#include "collect/sample/regions.h"
#include "collect/sample/run_time.h"
#include "collect/sample/schedule.h"
#include "collect/sample/trace.h"
#include "collect/sample/waits.h"
#include "collect/system/settings.h"
#include "collect/system/spare_stack.h"
#include "support/numbers.h"

#include <errno.h>

enum {
  /* The least and the most work between two polls. A thread that is not sampled gets the most. */
  POLL_WORK = 16384,
  MAX_POLL_WORK = 1 << 20,
  /* With one thread, polls only learn where its work goes, so they thin out as rounds do. */
  SINGLE_THREAD_POLLS_PER_PERIOD = 128,
  /* A batch lasts from this long to twice as long, so that stacks are taken at varied places. */
  BATCH_WORK = 512,
  /* If another thread closes a burst, its last batch is lost. With one thread that cannot happen.
   */
  SINGLE_THREAD_BATCH_WORK = 1024,
  /* A burst that is still open this many rounds later belongs to a blocked thread. */
  STALE_ROUNDS = 2,
  /* With more threads than this, none keeps the pages of its last burst. */
  FEW_THREADS = 8,
  /* A poll searches these one by one. When they are all taken, the thread flushes early. */
  MAX_PENDING_FUNCTIONS = 32,
  /* Few functions are ever polled, and two that share a slot only wait as one. A prime. */
  FUNCTION_WAIT_SLOTS = 509,
};

struct cf_thread_sampler {
  struct cf_trace *trace; /* mapped at the first burst, and kept for good */
  struct cf_attribution attribution;
  struct cf_waits waits;
  struct cf_pace pace;
  int64_t countdown_start; /* what the countdown, or cf_batch_work_left, was last set to */
  uint64_t pending_work, max_pending_work;
  uint64_t single_thread_poll_work;
  uint64_t lifetime_work;
  uint64_t random_state;
  uint32_t seen_round;
  bool is_running, is_new_thread, is_tracing;
};

CF_THREAD_LOCAL int64_t cf_batch_work_left;

/* The pending work by function. It is kept only while the process has had one thread. */
static struct {
  struct cf_function_work functions[MAX_PENDING_FUNCTIONS];
  uint32_t count, last_function;
  struct cf_function_wait waits[FUNCTION_WAIT_SLOTS];
  bool is_early_round_due;
} pending;

/* Under the lock. */
static struct cf_schedule schedule;
static uint32_t report_count; /* of reports under way, which read the kept bursts */

/* Written under the lock and read by every poll, so it has a cache line to itself. */
static struct {
  _Alignas(CF_LINE_PAIR_BYTES) atomic_uint round;
  atomic_uint thread_count;
  atomic_bool has_had_threads;
  atomic_bool shares_memory;
} polled;

/* Only a thread that could share a line with another asks the kernel about its waits. */
static bool watches_waits(void) { return polled.has_had_threads || polled.shares_memory; }

/* ---- With the lock ---- */

static void close_burst(struct cf_thread_sampler *sampler) {
  struct cf_trace *trace = sampler->trace;
  if (trace && trace->is_open) {
    /* Whether another thread waited is unknown, so assume that it did. */
    if (!cf_own_thread || sampler != cf_own_thread->sampler) {
      trace->header.awake_ns = trace->header.end_ns;
      trace->header.idle_ns = trace->header.end_ns - trace->header.start_ns;
    }
    schedule.total_work += cf_trace_close(trace, &sampler->attribution, !report_count);
  }
  if (trace && polled.thread_count > FEW_THREADS)
    cf_trace_shrink(trace);
}

static void close_bursts_until(uint32_t last_round) {
  for (struct cf_thread *thread = cf_threads(); thread; thread = thread->next)
    if (thread->sampler && thread->sampler->trace &&
        thread->sampler->trace->header.round <= last_round)
      close_burst(thread->sampler);
}

static void flush_work(struct cf_thread_sampler *sampler) {
  cf_reservoir_note_pace(&sampler->attribution, sampler->pace.first_ticks);
  uint64_t work_left = sampler->pending_work;
  for (uint32_t i = 0; i < pending.count && !polled.has_had_threads; i++) {
    uint64_t work = CF_MIN(pending.functions[i].work, work_left);
    cf_reservoir_add_function_work(&sampler->attribution, pending.functions[i].function, work);
    work_left -= work;
  }
  if (!polled.has_had_threads)
    pending.count = 0;
  cf_reservoir_add_work(&sampler->attribution, work_left);
  schedule.total_work += sampler->pending_work;
  sampler->lifetime_work += sampler->pending_work;
  sampler->pending_work = 0;
}

static void begin_round(void) {
  cf_schedule_begin_round(&schedule, cf_options.sampling_rate *
                                         cf_schedule_precision(&schedule, cf_options.precision));
  polled.round = schedule.round;
  cf_user_time_run(true);
  if (schedule.round > STALE_ROUNDS)
    close_bursts_until(schedule.round - STALE_ROUNDS);
}

static void open_burst(struct cf_thread *thread) {
  struct cf_thread_sampler *sampler = thread->sampler;
  if (!sampler->trace)
    sampler->trace = cf_map_memory(sizeof *sampler->trace);
  if (!sampler->trace)
    return;
  cf_trace_open(sampler->trace, thread->number, schedule.round, !polled.has_had_threads);
  sampler->trace->header.pace_before_ticks = sampler->pace.latest_ticks;
  sampler->pace = (struct cf_pace){0};
  sampler->is_tracing = true;
  sampler->attribution.first_function = polled.has_had_threads ? 0 : pending.last_function;
  pending.waits[sampler->attribution.first_function % FUNCTION_WAIT_SLOTS] =
      (struct cf_function_wait){.has_had_burst = true};
  sampler->attribution.final_function = (struct cf_function_work){0};
  sampler->trace->start_cpu_ns = polled.has_had_threads ? cf_thread_cpu_ns() : 0;
  if (sampler->waits.ready_ns)
    sampler->trace->header.ready_ns = sampler->waits.ready_ns;
}

/* Also begins a round, if one is due. */
static void flush_and_join_round(struct cf_thread *thread) {
  struct cf_thread_sampler *sampler = thread->sampler;
  if (sampler->trace && sampler->trace->is_open && !report_count &&
      cf_regions_note(sampler->trace, __cachefrag_thread.trace_cursor))
    polled.shares_memory = true;
  close_burst(sampler);
  flush_work(sampler);
  bool is_new_thread = sampler->is_new_thread;
  sampler->is_new_thread = false;
  bool was_preempted = cf_waits_take_preemption(&sampler->waits);
  if (was_preempted && !is_new_thread && schedule.round - sampler->seen_round > 1)
    cf_schedule_note_lack_of_cores(&schedule);
  bool is_early_round_due = pending.is_early_round_due;
  pending.is_early_round_due = false;
  if (!cf_paused && !report_count) {
    if (is_early_round_due || cf_schedule_is_due(&schedule)) {
      begin_round();
      is_new_thread = false;
    }
    if (sampler->seen_round != schedule.round && cf_schedule_admit(&schedule, is_new_thread))
      open_burst(thread);
  }
  sampler->seen_round = schedule.round;
  uint64_t max_pending_work = cf_schedule_max_pending_work(&schedule, polled.thread_count);
  sampler->max_pending_work = max_pending_work ? max_pending_work : POLL_WORK;
  sampler->single_thread_poll_work =
      CF_MIN(schedule.period_work / SINGLE_THREAD_POLLS_PER_PERIOD, MAX_POLL_WORK);
}

/* ---- On the thread itself ---- */

static void stop_tracing(int64_t countdown) {
  cf_batch_work_left = 0;
  __cachefrag_thread.trace_limit = NULL;
  __cachefrag_thread.countdown = countdown;
}

/* Sends the thread back to its work, traced or not. */
static void resume(struct cf_thread_sampler *sampler) {
  if (!sampler->is_tracing) {
    uint64_t work_left =
        sampler->max_pending_work - CF_MIN(sampler->pending_work, sampler->max_pending_work);
    uint64_t poll_work =
        CF_MAX(polled.has_had_threads ? 0 : sampler->single_thread_poll_work, POLL_WORK);
    sampler->countdown_start = (int64_t)cf_pace_start(&sampler->pace, work_left, poll_work);
    stop_tracing(sampler->countdown_start);
    return;
  }
  uint32_t least_work = polled.has_had_threads ? BATCH_WORK : SINGLE_THREAD_BATCH_WORK;
  sampler->countdown_start = least_work + cf_random_below(&sampler->random_state, least_work);
  cf_batch_work_left = sampler->countdown_start;
  __cachefrag_thread.countdown = 0;
  __cachefrag_thread.trace_cursor = sampler->trace->events;
  __cachefrag_thread.trace_limit = cf_trace_limit(sampler->trace);
}

/* Returns the work since `resume`. It stops the tracing, so host code that the runtime calls adds
 * none. */
static uint64_t take_work(struct cf_thread_sampler *sampler) {
  int64_t work = sampler->countdown_start - cf_batch_work_left - __cachefrag_thread.countdown;
  sampler->countdown_start = POLL_WORK;
  stop_tracing(POLL_WORK);
  return work > 0 ? (uint64_t)work : 0;
}

static void note_waits(struct cf_thread_sampler *sampler) {
  if (!watches_waits())
    return;
  cf_waits_update(&sampler->waits);
  struct cf_trace *trace = sampler->trace;
  uint64_t wall_ns = trace->header.end_ns - trace->header.start_ns;
  uint64_t cpu_ns = trace->start_cpu_ns ? cf_thread_cpu_ns() - trace->start_cpu_ns : 0;
  trace->header.idle_ns = wall_ns - CF_MIN(cpu_ns, wall_ns);
  trace->header.awake_ns = sampler->waits.awake_ns;
  /* Any preemption so far was this burst's, and must not count for the next one as well. */
  sampler->waits.ready_ns = sampler->waits.seen_ns;
}

/* Encodes the events so far. Where the burst ends here, `close_burst` is still to be called. */
static void end_batch(struct cf_thread_sampler *sampler, uint64_t work, bool ends_burst) {
  uint64_t earlier_work = sampler->trace->header.traced_work;
  bool goes_on = cf_trace_add(sampler->trace, __cachefrag_thread.trace_cursor, work);
  /* Work that did not fit still counts. How much fits depends on the addresses, and the later
   * rounds should not. */
  uint64_t traced_work = sampler->trace->header.traced_work - earlier_work;
  sampler->lifetime_work += traced_work;
  sampler->pending_work += work - traced_work;
  if (goes_on && !ends_burst)
    return;
  sampler->is_tracing = false;
  note_waits(sampler);
}

/* Brings the caller's own work into the profile, wherever it stands. Needs the lock. */
static void flush_own_thread(struct cf_thread_sampler *sampler) {
  uint64_t work = take_work(sampler);
  if (sampler->is_tracing)
    end_batch(sampler, work, true);
  else
    sampler->pending_work += work;
  close_burst(sampler);
  flush_work(sampler);
}

static struct cf_thread_sampler *own_sampler(void) {
  struct cf_thread_sampler *sampler = cf_own_thread ? cf_own_thread->sampler : NULL;
  return sampler && sampler->is_running ? sampler : NULL;
}

/* The reservoir numbers functions from 1. */
static uint32_t function_of(const struct cf_check *check) { return check->function_site + 1; }

struct batch_end {
  struct cf_thread_sampler *sampler;
  const struct cf_check *check;
  bool goes_on;
};

/* Signals are blocked, and no more. cf_enter_runtime would detach the thread, which would then need
 * the lock after every batch. */
static void end_batch_at_check(void *argument, const uint64_t *registers) {
  struct batch_end *end = argument;
  struct cf_thread_sampler *sampler = end->sampler;
  const struct cf_check *check = end->check;
  /* A signal handler may have ended the burst a moment ago. */
  if (sampler->is_tracing) {
    uint64_t work = take_work(sampler);
    end_batch(sampler, work, false);
    if (!polled.has_had_threads)
      cf_attribution_note_batch(&sampler->attribution, function_of(check), work);
    cf_stacks_note(check, cf_own_thread->number, registers);
  }
  end->goes_on = sampler->is_tracing;
  if (end->goes_on)
    resume(sampler);
}

/* Each of the next three returns whether the thread can go on without the lock. They run on the
 * host's stack with few registers saved, so they keep to small frames, and call no memcpy. */

static bool continue_burst(struct cf_thread_sampler *sampler, const struct cf_check *check) {
  struct batch_end end = {sampler, check, false};
  cf_run_on_spare_stack(end_batch_at_check, &end);
  return end.goes_on;
}

/* A signal handler that interrupts this can at worst give one poll's work to the wrong function. */
static bool add_pending_function_work(const struct cf_check *check, uint64_t work) {
  uint32_t function = function_of(check);
  uint32_t count = CF_MIN(pending.count, MAX_PENDING_FUNCTIONS - 1);
  uint32_t index = 0;
  while (index < count && pending.functions[index].function != function)
    index++;
  if (index == count)
    pending.functions[count++] = (struct cf_function_work){.function = function};
  pending.functions[index].work += work;
  pending.count = count;
  pending.last_function = function;
  pending.is_early_round_due = cf_schedule_is_early_round_due(
      &schedule, &pending.waits[function % FUNCTION_WAIT_SLOTS], work);
  return count < MAX_PENDING_FUNCTIONS && !pending.is_early_round_due;
}

static bool poll_round(struct cf_thread_sampler *sampler, const struct cf_check *check) {
  uint64_t work = take_work(sampler);
  cf_pace_stop(&sampler->pace, work);
  if (cf_paused)
    return true;
  sampler->pending_work += work;
  bool goes_on =
      sampler->seen_round == polled.round && sampler->pending_work < sampler->max_pending_work;
  if (watches_waits()) {
    int host_errno = errno;
    if (goes_on)
      cf_waits_update_cheaply(&sampler->waits);
    else
      cf_waits_update(&sampler->waits);
    errno = host_errno;
  }
  if (!polled.has_had_threads && !add_pending_function_work(check, work))
    goes_on = false;
  /* A signal handler may have opened a burst a moment ago. */
  if (goes_on && !sampler->is_tracing)
    resume(sampler);
  return goes_on;
}

bool cf_sampler_step(const struct cf_check *check) {
  struct cf_thread_sampler *sampler = own_sampler();
  return sampler &&
         (sampler->is_tracing ? continue_burst(sampler, check) : poll_round(sampler, check));
}

void cf_sampler_step_locked(struct cf_thread *thread) {
  struct cf_thread_sampler *sampler = thread && cf_options.sampling_rate ? own_sampler() : NULL;
  if (!sampler) {
    stop_tracing(MAX_POLL_WORK);
  } else if (!sampler->is_tracing) {
    flush_and_join_round(thread);
    if (watches_waits())
      cf_waits_update_after_lock(&sampler->waits);
    resume(sampler);
  }
}

void cf_sampler_postpone(void) { stop_tracing(POLL_WORK); }

/* ---- Events in the life of a thread or the process ---- */

static void stop_sampling(struct cf_thread_sampler *sampler) {
  cf_reservoir_note_thread_end(&sampler->attribution);
  schedule.last_lifetime_work = sampler->lifetime_work;
  sampler->is_running = false;
  polled.thread_count--;
}

void cf_sampler_start_thread(struct cf_thread *thread) {
  if (!thread->sampler)
    thread->sampler = cf_allocate_forever(sizeof *thread->sampler);
  struct cf_thread_sampler *sampler = thread->sampler;
  if (!sampler || !cf_options.sampling_rate)
    return;
  /* The record's previous thread died without announcing it. */
  if (sampler->is_running) {
    close_burst(sampler);
    flush_work(sampler);
    stop_sampling(sampler);
  }
  *sampler = (struct cf_thread_sampler){.trace = sampler->trace,
                                        .random_state = thread->number,
                                        .is_running = true,
                                        .is_new_thread = true};
  stop_tracing(0);
  if (++polled.thread_count > 1)
    polled.has_had_threads = true;
}

void cf_sampler_end_thread(struct cf_thread *thread) {
  struct cf_thread_sampler *sampler = thread->sampler;
  if (!sampler || !sampler->is_running)
    return;
  flush_own_thread(sampler);
  stop_sampling(sampler);
  stop_tracing(MAX_POLL_WORK);
}

void cf_sampler_after_fork(void) {
  stop_tracing(POLL_WORK);
  schedule = (struct cf_schedule){0};
  report_count = 0;
  polled.round = polled.thread_count = 0;
  polled.has_had_threads = polled.shares_memory = false;
  memset(&pending, 0, sizeof pending);
  cf_user_time_clear();
  cf_reservoir_after_fork();
  cf_stacks_after_fork();
  cf_regions_after_fork();
}

void cf_sampler_pause(void) {
  struct cf_thread_sampler *sampler = own_sampler();
  if (sampler)
    flush_own_thread(sampler);
  close_bursts_until(UINT32_MAX);
  cf_user_time_run(false);
}

void cf_sampler_resume(void) { cf_user_time_run(!cf_paused && !report_count); }

void cf_sampler_reset(void) {
  cf_sampler_pause();
  cf_reservoir_clear();
  cf_stacks_clear();
  cf_user_time_clear();
  cf_sampler_resume();
  schedule = (struct cf_schedule){.round = schedule.round};
  memset(pending.waits, 0, sizeof pending.waits);
  struct cf_thread_sampler *sampler = own_sampler();
  if (sampler) {
    sampler->max_pending_work = 0;
    resume(sampler);
  }
}

void cf_sampler_before_report(void) {
  cf_sampler_pause();
  report_count++;
}

void cf_sampler_after_report(void) {
  report_count--;
  cf_sampler_resume();
}
