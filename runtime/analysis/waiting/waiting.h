/* What misses cost in time. In goes the trace; out comes a price for any burst's misses, the
 * present ones or those of a replay.
 *
 *   latency.h     how long each takes, from timed loads or from its struct's footprint
 *   overlap.h     how much of that the program waits for
 *   waiting.c     fits each burst's sum to the time that such work took at full speed
 *   charges.h     the present waiting, by struct, field and source line
 *
 * Say a burst walks 1,000 nodes and misses two lines of each. Loads of either line took 100 ns. The
 * two overlap, so the burst waits 100 us. If as much work took only 80 us untraced, it is charged
 * that, less its arithmetic. A new order that joins the lines then saves half the misses and next
 * to no time.
 *
 * Without timings the same model runs on the assumptions in thresholds.h. That is good enough to
 * choose between two changes, and is never shown. */
#ifndef CF_ANALYSIS_WAITING_WAITING_H
#define CF_ANALYSIS_WAITING_WAITING_H

#include "analysis/waiting/overlap.h"

/* Turns one burst's delays into waiting. */
struct cf_burst_fit {
  double stall_factor, transfer_factor;
  double hidden_transfer_ns; /* by what else the burst does */
  struct cf_delay present;
};

struct cf_waiting {
  const struct cf_trace *trace;
  const struct cf_latencies *latencies;
  struct cf_burst_fit *fits; /* per burst */
  enum cf_timing timing;
  double user_ns;      /* the run's user CPU time; the model's own figure unless it was measured */
  double share_per_ns; /* of the run, for waiting that is scaled to the whole run */
};

/* The trace has at least one burst. */
struct cf_waiting *cf_waiting_new(struct cf_arena *arena, const struct cf_trace *trace);

/* The share of the run's time that these delays of one burst stand for. */
double cf_wait_share(const struct cf_waiting *waiting, uint32_t burst, struct cf_delay delay);

/* The share of the run that this many invalidations take; it may exceed 1. */
double cf_invalidation_share(double user_ns, uint64_t invalidation_count);

#endif
