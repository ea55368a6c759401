/* From latency to waiting. In go a burst's misses, in order; out comes what each adds.
 *
 * Misses overlap, and then cost the slowest one's latency, if they lie within the processor's
 * window with no mispredicted branch between them, and if their addresses are known together: they
 * are in one object, or the later one's does not come from the earlier, nor from a chain of loads.
 * So a walk along a list pays once for each node, however many of its lines it uses.
 *
 * Every line also takes time to transfer, even if it was prefetched. That is summed apart, since
 * it holds the program up only where nothing else does. The first line of a pair, or of a node in a
 * walk, takes most of that time. So an order that only skips the others gains little.
 * A sweep over small objects also pays for the lines that it skips (sweeps.h). */
#ifndef CF_ANALYSIS_WAITING_OVERLAP_H
#define CF_ANALYSIS_WAITING_OVERLAP_H

#include "analysis/cache/prefetcher.h"
#include "analysis/cache/sweeps.h"
#include "analysis/waiting/latency.h"

struct cf_delay {
  double stall_ns, transfer_ns;
  double unused_lines; /* that a sweep fetched, though nothing missed them */
};

enum { CF_OVERLAPPED_OBJECTS = 4 };

/* Set the first two members, and leave the rest zero. */
struct cf_miss_window {
  const struct cf_latencies *latencies;
  const struct cf_footprint_cost *costs; /* by cf_group_of */
  struct cf_delay sum;
  struct cf_prefetcher prefetcher;
  /* Of the misses that are under way together. */
  struct cf_moment first;
  float slowest_ns;
  /* The objects that missed last, in a ring, each with the cycle of its first miss. */
  uint32_t object_count;
  struct {
    uint32_t address, cycle;
  } objects[CF_OVERLAPPED_OBJECTS];
  struct cf_sweeps sweeps;
};

struct cf_priced_miss {
  struct cf_delay delay;
  const struct cf_latency *latency;
  bool is_foreseen;
};

/* The touch misses this line, which in a replay may not be its own. Adds to the sum. */
struct cf_priced_miss cf_price_miss(struct cf_miss_window *window, uint32_t touch_index,
                                    uint32_t line);

#endif
