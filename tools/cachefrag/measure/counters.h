/* Counts of the processor's and the kernel's events, through perf_event_open. */
#ifndef CF_MEASURE_COUNTERS_H
#define CF_MEASURE_COUNTERS_H

#include "support/arena.h"

#include <stdint.h>

enum { CF_MAX_EVENTS = 8 };

#define CF_HARDWARE_EVENTS "cycles,instructions,l1-misses,cache-misses,tlb-misses"

struct cf_perf_event {
  const char *name;
  uint32_t type;
  uint64_t config;
};

struct cf_perf_events {
  const struct cf_perf_event *items[CF_MAX_EVENTS];
  uint32_t count;
};

/* From names with commas between them. Fails on one that is unknown. */
struct cf_perf_events cf_parse_events(struct cf_arena *arena, const char *names);

/* Takes out the events that cannot be counted here. Returns one sentence on why, or null. */
const char *cf_drop_uncountable_events(struct cf_arena *arena, struct cf_perf_events *events);

/* Counts in all later children of this process and in theirs, from their exec on. Returns a
 * descriptor, or -1 with errno. */
int cf_open_counter(const struct cf_perf_event *event);

/* The count, or NaN. Where events took turns on the hardware, it is scaled up to the whole run. */
double cf_read_counter(int descriptor);

#endif
