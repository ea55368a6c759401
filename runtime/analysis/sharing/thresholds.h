/* The numbers that tell false sharing from chance, from true sharing and from taking turns, each
 * with its reason. */
#ifndef CF_ANALYSIS_SHARING_THRESHOLDS_H
#define CF_ANALYSIS_SHARING_THRESHOLDS_H

/* ---- Hot ranges, by how many of a burst's intervals use them ---- */
enum {
  INTERVALS_PER_BURST = 64, /* the bits of a word */
  /* One use can span two intervals, so fewer do not show that the thread came back. */
  MIN_HOT_INTERVALS = 3,
  /* This may still be chance, unless another round shows it too. */
  MIN_REPEATED_INTERVALS = 4,
  /* This is no chance. */
  MIN_STEADY_INTERVALS = 24,
  /* Nearly all, so the thread cannot have been waiting for another during the burst. */
  MIN_CONSTANT_INTERVALS = 56,
};

/* ---- Threads that wait by spinning ---- */
enum {
  /* Code that does work seldom loads one address more often than this with nothing between. */
  SPIN_LOADS = 8,
  /* Straight after an atomic store to it, fewer loads show a wait. */
  TURN_FLAG_LOADS = 2,
  /* A thread counts as spinning if it does so in one part in this many of its work. */
  WORK_PER_SPINNING_WORK = 4,
};

/* ---- One line ---- */

/* One rate is negligible beside another that is this many times higher. So a rare look at another
 * thread's field does not make that field truly shared. */
#define NEGLIGIBLE_RATIO 8.0F
/* A line that a thread must fetch anyway costs it little more for its private bytes, so it has to
 * use those this many times more often than the shared ones. */
#define PRIVATE_PER_SHARED_RATE 4.0F
/* Reads, and writes, per unit of work. A ring's end is used for every item. */
#define MIN_COUNTER_RATE 0.01F
/* More ranges than this from one thread on one line are a buffer, not fields. */
enum { MAX_RANGES_PER_THREAD = 64 };

/* ---- Findings and padding ---- */
enum {
  /* Less is not worth an edit: so many misses in all, and one in so much work. */
  MIN_FINDING_MISSES = 1000,
  MAX_WORK_PER_MISS = 20000,
  /* Threads that all use all of a table seem, by chance, to keep to their own entries now and then.
   * That is told by the field's true sharing, which then costs this many times more. */
  TRUE_PER_FALSE_MISSES = 4,
  /* A line that comes from another core costs about this many that come from the L2 cache. */
  SHARING_MISS_WEIGHT = 4,
  /* A field with fewer stores than this in the whole run is only set up. */
  MIN_REWRITTEN_STORES = 64,
  /* A field with one in this many of its struct's uses is also kept off the next element's line. */
  USES_PER_BUSY_FIELD_USE = 64,
};

/* ---- Bounds on the time and memory that a profile with many threads can take ---- */
enum {
  MAX_OBSERVATIONS = 1 << 13,
  MAX_REMEMBERED_INVALIDATIONS = 1 << 15,
  MAX_BURSTS_TO_NEXT_OF_PROCESS = 256,
  MAX_MEMBER_USES = 1 << 14,
  MAX_PAIRS = 1 << 16,
  MAX_PAIR_COMPARISONS = 1 << 24,
};

#endif
