/* The processor that the model of waiting assumes, where the profile's timings do not say more.
 * Each number stands with its reason. Latencies are beyond that of an L1 hit. */
#ifndef CF_ANALYSIS_WAITING_THRESHOLDS_H
#define CF_ANALYSIS_WAITING_THRESHOLDS_H

/* ---- Levels: typical of the servers of the last ten years ---- */

#define NS_PER_CYCLE 0.3
#define L2_LATENCY_NS 3.0
#define L3_LATENCY_NS 14.0
#define MEMORY_LATENCY_NS 100.0
#define TLB_MISS_NS 20.0
/* A timed load that took longer came from memory. */
#define LEAST_MEMORY_LATENCY_NS 45.0
/* What one core needs for a line that is prefetched by itself. */
#define L2_TRANSFER_NS 0.55F
#define L3_TRANSFER_NS 1.5
#define MEMORY_TRANSFER_NS 5.0
/* The L2 cache tends to fetch both lines of an aligned pair, and a walk along pointers gets a
 * node's other lines while it waits for the first. Each leaves this share of a transfer. */
#define FURTHER_LINE_SHARE 0.35F
enum {
  /* A prefetcher skips lines only where objects lie at least this far apart. Closer ones make a
   * stream, of which it fetches every line. A walk along pointers needs a longer step. */
  SKIPPING_STEP_LINES = 3,
  SKIPPING_STEP_LINES_IN_WALK = 4,
  USUAL_L2_BYTES = 1 << 20,
  /* Other cores use the last cache too, so one program gets no more than this. */
  MAX_L3_BYTES = 8 << 20,
  TLB_REACH_BYTES = 8 << 20,
};

/* ---- Footprints ---- */
enum {
  /* A struct's footprint is the regions of this size in which it misses. Smaller ones would be
   * too many for the samples of a sweep to reach them all. */
  FOOTPRINT_REGION_BYTES = 256 << 10,
  /* Beyond this, a larger footprint is hardly slower. */
  MAX_FOOTPRINT_BYTES = 1 << 30,
};

/* ---- Overlap ---- */
enum {
  /* A processor looks about 250 instructions ahead. */
  WINDOW_CYCLES = 80,
  /* Misses under way at once. */
  PARALLEL_MISSES = 8,
};
/* Other work hides this much of a miss: about half the window if its address is known early, and
 * else only an L2 hit's worth, since what follows mostly depends on it. */
#define HIDDEN_EARLY_NS 12.0F
#define HIDDEN_LATE_NS 1.5F

/* ---- Timings ---- */

/* A site with few timed misses leans on its struct's, as if it had this many of those. */
#define PRIOR_TIMINGS 2.0
/* Among fewer, one slow load may well be typical. */
#define MIN_TIMINGS_FOR_OUTLIER 32
/* In a shorter run the sampler's own time is most of what was measured. */
#define MIN_TIMED_RUN_NS 10e6
/* The rest may come from profiles without timings, and is taken to be alike. */
#define MIN_TIMED_SHARE_OF_WORK 0.5

/* ---- Fitting the model to the measured time ---- */

/* The compiler's estimate of the cycles may be off by a factor of two, either way. */
#define SURE_SHARE_OF_CYCLES 0.5
/* Code with little arithmetic that takes up to the first of these times its lines' transfer is held
 * up by that: writes and a busy machine make it so much slower. From the second on, something else
 * holds it up, and hides the transfer. */
#define BOUND_BY_TRANSFER 3.0
#define FREE_OF_TRANSFER 6.0
/* Even a bare walk along pointers does something besides waiting. */
#define MAX_WAIT_SHARE 0.97

/* ---- Sharing ---- */

/* What it takes to get a line from another core, less what a buffered store hides. */
#define INVALIDATION_NS 30.0

/* ---- What is kept for reports ---- */
enum { MAX_WAITING_LINES = 20 };
#define MIN_LINE_SHARE 0.0005

#endif
