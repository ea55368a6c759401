/* This file is compiled without vector registers, and what instrumented code calls in it calls
 * nothing else. So the caller need save no register. */
#include "collect/sample/timed_loads.h"

#include "cachefrag_timing.h"
#include "collect/system/clock.h"
#include "collect/system/cpu.h"
#include "collect/system/system.h"
#include "profile/cache_geometry.h"
#include "support/numbers.h"

enum {
  /* The analysis may read no more than 12,000 events of a burst, so the timed ones lie early. */
  WARMING_EVENTS = 6000,
  TIMED_EVENTS = 4000,
  /* Each takes 50 ns more than its miss. A run's bursts give up to 86,000. */
  TIMED_LOADS = 768,
};

/* Notes the address's line, and returns whether it was not among the recent ones. */
static inline bool is_new_line(struct cf_load_timer *timer, uint64_t address) {
  uint32_t line = (uint32_t)(address / CF_USUAL_LINE_BYTES);
  bool is_new = timer->recent_lines[line % CF_RECENT_LINES] != line;
  timer->recent_lines[line % CF_RECENT_LINES] = line;
  return is_new;
}

uint32_t cf_timer_end_batch(struct cf_load_timer *timer, const struct cf_event *events,
                            uint32_t event_count) {
  if (timer->has_started) {
    uint32_t timed_count = timer->timed_count;
    timer->timed_count = 0;
    return timed_count;
  }
  uint32_t new_line_count = timer->new_line_count;
  for (uint32_t i = 0; i < event_count; i++)
    new_line_count += is_new_line(timer, events[i].address);
  timer->new_line_count = new_line_count;
  timer->warming_event_count += event_count;
  if (new_line_count >= CF_RECENT_LINES || timer->warming_event_count >= WARMING_EVENTS) {
    timer->has_started = true;
    timer->loads_left = TIMED_LOADS;
    timer->events_left = TIMED_EVENTS;
  }
  return 0;
}

static inline uint32_t time_load(const volatile char *address) {
  uint64_t start = cf_cpu_ticks_in_order();
  (void)*address;
  uint64_t middle = cf_cpu_ticks_in_order();
  (void)*address;
  uint64_t end = cf_cpu_ticks_in_order();
  return (uint32_t)(CF_MIN(middle - start, CF_MAX_TIMING_TICKS) |
                    CF_MIN(end - middle, CF_MAX_TIMING_TICKS) << CF_TIMING_BITS);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): see cachefrag_timing.h. */
CF_EXPORT CF_KEEPS_REGISTERS void
__cachefrag_time_loads(struct cf_event *event, const struct cf_event *end, const int16_t *step,
                       const char *first_base, const char *second_base, char *limit);

/* Addresses come from the arguments, since a signal handler may have reused the events. */
CF_KEEPS_REGISTERS void __cachefrag_time_loads(struct cf_event *event, const struct cf_event *end,
                                               const int16_t *step, const char *first_base,
                                               const char *second_base, char *limit) {
  struct cf_load_timer *timer = (struct cf_load_timer *)(limit - CF_LIMIT_ASKS_FOR_TIMING);
  if (!cf_timer_is_running(timer) || cf_cpu_clock_is_off)
    return;
  timer->events_left -= CF_MIN((uint32_t)(end - event), timer->events_left);
  for (; event < end && timer->loads_left; event++, step++) {
    uintptr_t address = (uintptr_t)(*step & CF_STEP_FROM_SECOND_BASE ? second_base : first_base) +
                        (uintptr_t)(*step >> CF_STEP_OFFSET_SHIFT);
    if ((*step & CF_STEP_MAY_BE_TIMED) && is_new_line(timer, address)) {
      timer->loads_left--;
      timer->timed_count++;
      event->size_bytes = time_load((const volatile char *)address);
    }
  }
  /* Or a mispredicted branch above could let the program's own load start before it is timed. */
  cf_cpu_fence();
}
/* NOLINTEND(bugprone-reserved-identifier) */
