/* A thread is in one of two states. Between bursts it polls: it comes back every few thousand ticks
 * to see whether a round has begun, and less often settles its work with the clock. During a burst
 * it comes back at every check, and encodes a batch of events every thousand ticks or so. */
#include "collect/sampler.h"

#include "collect/process.h"
#include "collect/sampler_schedule.h"
#include "collect/sampler_trace.h"
#include "collect/sampler_waits.h"
#include "collect/stacks.h"
#include "collect/system.h"
#include "collect/units.h"
#include "support/numbers.h"

#include <errno.h>

enum {
  POLL_TICKS = 16384,
  /* With one thread, polls only learn where its work goes, so they thin out as rounds do. */
  LONE_POLLS_PER_PERIOD = 128,
  IDLE_TICKS = 1 << 20,
  /* A batch lasts from this long to twice as long, so that stacks are taken at varied places. */
  BATCH_TICKS = 512,
  /* With one thread, no other has to end the burst with the batches that are done so far. */
  LONE_BATCH_TICKS = 1024,
  /* A burst that is still open this many rounds later belongs to a blocked thread. */
  STALE_ROUNDS = 2,
  /* With more threads than this, none keeps the pages of its last burst. */
  FEW_THREADS = 8,
  MAX_POLLED_FUNCTIONS = 32, /* between two settlements */
};

/* The unsettled work that polls found in one function. */
struct function_work {
  uint32_t function;
  uint64_t ticks;
};

struct cf_thread_sampler {
  struct cf_trace *trace; /* mapped at the first burst, and kept for good */
  struct cf_account account;
  struct cf_waits waits;
  int64_t granted_ticks; /* what the countdown, or the batch's, was last set to */
  uint64_t unsettled_ticks, allowance_ticks, lone_poll_ticks, lifetime_ticks;
  uint64_t random_state;
  uint32_t seen_round;
  bool is_running, is_newborn, is_tracing;
};

/* Above 0 only while the thread traces. */
static CF_THREAD_LOCAL int64_t batch_ticks_left;

/* Only while the process has had one thread. */
static struct {
  struct function_work functions[MAX_POLLED_FUNCTIONS];
  uint32_t count, last_function;
} unsettled;

/* Under the lock. */
static struct cf_schedule schedule;
static uint32_t report_count; /* of reports under way, which read the kept bursts */

/* Written under the lock and read by every poll, so it has a cache line to itself. */
static struct {
  _Alignas(CF_LINE_PAIR_BYTES) atomic_uint round;
  atomic_uint thread_count;
  atomic_bool has_had_threads; /* until then nothing asks the kernel about waits */
} polled;

/* ---- With the lock ---- */

static void close_burst(struct cf_thread_sampler *sampler) {
  struct cf_trace *trace = sampler->trace;
  if (trace && trace->is_open) {
    /* Whether another thread waited is unknown, so assume that it did. */
    if (!cf_own_thread || sampler != cf_own_thread->sampler) {
      trace->header.awake_ns = trace->header.end_ns;
      trace->header.idle_ns = trace->header.end_ns - trace->header.start_ns;
    }
    schedule.clock_ticks += cf_trace_close(trace, &sampler->account, !report_count);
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

static void settle(struct cf_thread_sampler *sampler) {
  uint64_t left_ticks = sampler->unsettled_ticks;
  for (uint32_t i = 0; i < unsettled.count && !polled.has_had_threads; i++) {
    uint64_t ticks = CF_MIN(unsettled.functions[i].ticks, left_ticks);
    cf_slots_credit_function(&sampler->account, unsettled.functions[i].function, ticks);
    left_ticks -= ticks;
  }
  if (!polled.has_had_threads)
    unsettled.count = 0;
  cf_slots_credit(&sampler->account, left_ticks);
  schedule.clock_ticks += sampler->unsettled_ticks;
  sampler->lifetime_ticks += sampler->unsettled_ticks;
  sampler->unsettled_ticks = 0;
}

static void begin_round(void) {
  cf_schedule_begin_round(&schedule, cf_options.sampling_rate);
  polled.round = schedule.round;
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
  sampler->is_tracing = true;
  sampler->account.burst_function = polled.has_had_threads ? 0 : unsettled.last_function;
  sampler->account.stay = (struct cf_stay){0};
  sampler->trace->start_cpu_ns = polled.has_had_threads ? cf_thread_cpu_ns() : 0;
  if (sampler->waits.ready_ns)
    sampler->trace->header.ready_ns = sampler->waits.ready_ns;
}

/* Settles the thread's work, and begins or joins a round if it is time to. */
static void take_part(struct cf_thread *thread) {
  struct cf_thread_sampler *sampler = thread->sampler;
  close_burst(sampler);
  settle(sampler);
  bool is_newborn = sampler->is_newborn;
  sampler->is_newborn = false;
  if (!cf_paused && !report_count) {
    if (cf_schedule_is_due(&schedule)) {
      begin_round();
      is_newborn = false;
    }
    if (sampler->seen_round != schedule.round && cf_schedule_admit(&schedule, is_newborn))
      open_burst(thread);
  }
  sampler->seen_round = schedule.round;
  uint64_t allowance_ticks = cf_schedule_allowance_ticks(&schedule, polled.thread_count);
  sampler->allowance_ticks = allowance_ticks ? allowance_ticks : POLL_TICKS;
  sampler->lone_poll_ticks = CF_MIN(schedule.period_ticks / LONE_POLLS_PER_PERIOD, IDLE_TICKS);
}

/* ---- On the thread itself ---- */

static void stop_tracing(int64_t countdown_ticks) {
  batch_ticks_left = 0;
  __cachefrag_thread.trace_limit = NULL;
  __cachefrag_thread.countdown_ticks = countdown_ticks;
}

/* Sends the thread back to its work, traced or not. */
static void resume(struct cf_thread_sampler *sampler) {
  if (!sampler->is_tracing) {
    uint64_t left_ticks =
        sampler->allowance_ticks - CF_MIN(sampler->unsettled_ticks, sampler->allowance_ticks);
    uint64_t poll_ticks = CF_MAX(polled.has_had_threads ? 0 : sampler->lone_poll_ticks, POLL_TICKS);
    sampler->granted_ticks = (int64_t)CF_MIN(left_ticks, poll_ticks);
    stop_tracing(sampler->granted_ticks);
    return;
  }
  uint32_t least_ticks = polled.has_had_threads ? BATCH_TICKS : LONE_BATCH_TICKS;
  sampler->granted_ticks = least_ticks + cf_random_below(&sampler->random_state, least_ticks);
  batch_ticks_left = sampler->granted_ticks;
  __cachefrag_thread.countdown_ticks = 0;
  __cachefrag_thread.trace_cursor = sampler->trace->events;
  __cachefrag_thread.trace_limit = sampler->trace->events + CF_TRACE_EVENTS;
}

/* The ticks since `resume`. It stops the tracing, so host code that the runtime calls adds none. */
static uint64_t take_ticks(struct cf_thread_sampler *sampler) {
  int64_t ticks = sampler->granted_ticks - batch_ticks_left - __cachefrag_thread.countdown_ticks;
  sampler->granted_ticks = POLL_TICKS;
  stop_tracing(POLL_TICKS);
  return ticks > 0 ? (uint64_t)ticks : 0;
}

static void note_waits(struct cf_thread_sampler *sampler) {
  if (!polled.has_had_threads)
    return;
  cf_waits_check(&sampler->waits);
  struct cf_trace *trace = sampler->trace;
  uint64_t wall_ns = trace->header.end_ns - trace->header.start_ns;
  uint64_t cpu_ns = trace->start_cpu_ns ? cf_thread_cpu_ns() - trace->start_cpu_ns : 0;
  trace->header.idle_ns = wall_ns - CF_MIN(cpu_ns, wall_ns);
  trace->header.awake_ns = sampler->waits.awake_ns;
  /* Any preemption so far was this burst's, and must not count for the next one as well. */
  sampler->waits.ready_ns = sampler->waits.seen_ns;
}

/* Encodes the events so far. Where the burst ends here, `close_burst` is still to be called. */
static void end_batch(struct cf_thread_sampler *sampler, uint64_t ticks, bool ends_burst) {
  sampler->lifetime_ticks += ticks;
  if (cf_trace_add(sampler->trace, __cachefrag_thread.trace_cursor, ticks) && !ends_burst)
    return;
  sampler->is_tracing = false;
  note_waits(sampler);
}

/* Brings the caller's own work into the profile, wherever it stands. Needs the lock. */
static void wind_up(struct cf_thread_sampler *sampler) {
  uint64_t ticks = take_ticks(sampler);
  if (sampler->is_tracing)
    end_batch(sampler, ticks, true);
  else
    sampler->unsettled_ticks += ticks;
  close_burst(sampler);
  settle(sampler);
}

static struct cf_thread_sampler *own_sampler(void) {
  struct cf_thread_sampler *sampler = cf_own_thread ? cf_own_thread->sampler : NULL;
  return sampler && sampler->is_running ? sampler : NULL;
}

static uint32_t function_of(const struct cf_check *check) {
  return check->unit->first_site + check->function_site + 1;
}

/* Each of these returns whether the thread can go on without the lock. */

/* The shield would cost the thread its counters, and so a turn with the lock at every batch. */
static bool continue_burst(struct cf_thread_sampler *sampler, const struct cf_check *check) {
  int host_errno = errno;
  uint64_t host_signal_mask = cf_block_signals(~CF_SYNCHRONOUS_SIGNALS);
  /* A signal handler may have ended the burst a moment ago. */
  if (sampler->is_tracing) {
    uint64_t ticks = take_ticks(sampler);
    end_batch(sampler, ticks, false);
    if (!polled.has_had_threads)
      cf_note_batch(&sampler->account.stay, function_of(check), ticks);
    cf_stacks_note(check, cf_own_thread->number);
  }
  bool goes_on = sampler->is_tracing;
  if (goes_on)
    resume(sampler);
  cf_set_signal_mask(host_signal_mask);
  errno = host_errno;
  return goes_on;
}

/* A signal handler that interrupts this can only misplace a poll's ticks. */
static bool note_function(const struct cf_check *check, uint64_t ticks) {
  uint32_t function = function_of(check);
  uint32_t count = CF_MIN(unsettled.count, MAX_POLLED_FUNCTIONS - 1);
  uint32_t index = 0;
  while (index < count && unsettled.functions[index].function != function)
    index++;
  if (index == count)
    unsettled.functions[count++] = (struct function_work){.function = function};
  unsettled.functions[index].ticks += ticks;
  unsettled.count = count;
  unsettled.last_function = function;
  return count < MAX_POLLED_FUNCTIONS;
}

static bool poll_round(struct cf_thread_sampler *sampler, const struct cf_check *check) {
  uint64_t ticks = take_ticks(sampler);
  if (cf_paused)
    return true;
  sampler->unsettled_ticks += ticks;
  bool goes_on =
      sampler->seen_round == polled.round && sampler->unsettled_ticks < sampler->allowance_ticks;
  if (polled.has_had_threads) {
    int host_errno = errno;
    if (goes_on)
      cf_waits_glance(&sampler->waits);
    else
      cf_waits_check(&sampler->waits);
    errno = host_errno;
  } else if (!note_function(check, ticks)) {
    goes_on = false;
  }
  /* A signal handler may have opened a burst a moment ago. */
  if (goes_on && !sampler->is_tracing)
    resume(sampler);
  return goes_on;
}

static void sample_with_lock(struct cf_unit_handle *unit) {
  struct cf_shield shield;
  if (!cf_enter(&shield)) {
    stop_tracing(POLL_TICKS);
    return;
  }
  struct cf_thread_sampler *sampler = NULL;
  if (cf_unit_register(unit) && cf_thread_adopt() && cf_options.sampling_rate)
    sampler = own_sampler();
  if (!sampler) {
    stop_tracing(IDLE_TICKS);
  } else if (!sampler->is_tracing) {
    take_part(cf_own_thread);
    if (polled.has_had_threads)
      cf_waits_excuse(&sampler->waits);
    resume(sampler);
  }
  cf_leave(&shield);
}

__attribute__((noinline)) static void sample_slowly(struct cf_unit_handle *unit,
                                                    uint32_t function_site, const void *thunk) {
  if (cf_shield_is_up) {
    stop_tracing(POLL_TICKS);
    return;
  }
  /* The burst goes on into a unit that has only now been numbered. */
  if (!cf_unit_is_registered(unit)) {
    sample_with_lock(unit);
    return;
  }
  struct cf_thread_sampler *sampler = own_sampler();
  struct cf_check check = {unit, function_site, thunk};
  if (sampler &&
      (sampler->is_tracing ? continue_burst(sampler, &check) : poll_round(sampler, &check)))
    return;
  sample_with_lock(unit);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI names it. */
CF_EXPORT void __cachefrag_sample(struct cf_unit_handle *unit, uint32_t function_site) {
  int64_t left_ticks = batch_ticks_left + __cachefrag_thread.countdown_ticks;
  if (__builtin_expect(left_ticks > 0 && cf_unit_is_registered(unit), 1)) {
    batch_ticks_left = left_ticks;
    __cachefrag_thread.countdown_ticks = 0;
    return;
  }
  sample_slowly(unit, function_site, __builtin_return_address(0));
}

/* ---- The collector's hooks ---- */

static void retire(struct cf_thread_sampler *sampler) {
  cf_slots_bequeath(&sampler->account);
  schedule.last_lifetime_ticks = sampler->lifetime_ticks;
  sampler->is_running = false;
  polled.thread_count--;
}

void cf_sampler_start_thread(struct cf_thread *thread) {
  if (!thread->sampler)
    thread->sampler = cf_allocate_forever(sizeof *thread->sampler);
  struct cf_thread_sampler *sampler = thread->sampler;
  if (!sampler || !cf_options.sampling_rate)
    return;
  /* The record's last thread ended without notice. */
  if (sampler->is_running) {
    close_burst(sampler);
    settle(sampler);
    retire(sampler);
  }
  *sampler = (struct cf_thread_sampler){.trace = sampler->trace,
                                        .random_state = thread->number,
                                        .is_running = true,
                                        .is_newborn = true};
  stop_tracing(0);
  if (++polled.thread_count > 1)
    polled.has_had_threads = true;
}

void cf_sampler_end_thread(struct cf_thread *thread) {
  struct cf_thread_sampler *sampler = thread->sampler;
  if (!sampler || !sampler->is_running)
    return;
  wind_up(sampler);
  retire(sampler);
  stop_tracing(IDLE_TICKS);
}

void cf_sampler_forget(void) {
  stop_tracing(POLL_TICKS);
  schedule = (struct cf_schedule){0};
  report_count = 0;
  polled.round = polled.thread_count = 0;
  polled.has_had_threads = false;
  unsettled.count = unsettled.last_function = 0;
  cf_slots_forget();
  cf_stacks_forget();
}

void cf_sampler_pause(void) {
  struct cf_thread_sampler *sampler = own_sampler();
  if (sampler)
    wind_up(sampler);
  close_bursts_until(UINT32_MAX);
}

void cf_sampler_reset(void) {
  cf_sampler_pause();
  cf_slots_empty();
  cf_stacks_empty();
  schedule = (struct cf_schedule){.round = schedule.round};
  struct cf_thread_sampler *sampler = own_sampler();
  if (sampler) {
    sampler->allowance_ticks = 0;
    resume(sampler);
  }
}

void cf_sampler_before_report(struct cf_arena *arena) {
  cf_lock();
  cf_sampler_pause();
  report_count++;
  cf_unlock();
  cf_stacks_save(arena);
}

void cf_sampler_after_report(void) {
  cf_lock();
  report_count--;
  cf_unlock();
}
