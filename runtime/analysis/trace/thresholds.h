/* The numbers that decide how much of the samples is simulated, and what is inferred from them,
 * each with its reason. */
#ifndef CF_ANALYSIS_TRACE_THRESHOLDS_H
#define CF_ANALYSIS_TRACE_THRESHOLDS_H

/* ---- Bursts ---- */
enum {
  /* Keeps the report at exit quick. */
  TOUCHES_PER_EFFORT = 300 * 1000,
  /* Bounds the memory, at about 300 MB of touches. */
  MAX_TRACE_EFFORT = 64,
  /* A burst should miss often enough to fill the cache this many times: once to warm it, and the
   * rest to be counted. */
  CACHE_FILLS_PER_BURST = 3,
  /* The room that a burst is sure of stays between these, however small or large the cache. */
  MIN_BURST_TOUCHES = 2400,
  ENOUGH_BURST_TOUCHES = 8192,
  /* At most half of a burst warms the cache. What a larger cache holds depends on the accesses
   * between bursts, which nobody saw. */
  MAX_MODELLED_BLOCKS = ENOUGH_BURST_TOUCHES / 2,
  /* A burst is never cut shorter than this, so that it shows more than one inner loop. */
  MIN_BURST_EVENTS = 12000,
  /* More than the sampler records in a burst, so these bound only what a damaged profile costs. */
  MAX_BURST_EVENTS = 1 << 16,
  MAX_BURST_TOUCHES = 1 << 16,
  /* To reach its timed loads, a burst is read on this far at most: a touch for each event. */
  MAX_TIMED_REST_TOUCHES = MIN_BURST_EVENTS - MIN_BURST_TOUCHES,
  /* The first bursts are read whole, since the miss rate decides how much of the others is read. */
  BURSTS_TO_LEARN_MISS_RATE = 8,
  /* To see what room in the cache is worth, one line in this many is taken away. New orders seldom
   * free more. */
  LINES_PER_LOST_LINE = 8,
};

/* A smaller cache that adds less to the misses holds the same data, and would get the same advice.
 */
#define MIN_SHARE_ADDED_BY_SMALLER_CACHE 0.05

/* ---- Fitting the weights to the exact counts ---- */

/* How far a line's samples may be from its count, and all events from the measured work, for other
 * reasons than the weights. */
#define LINE_ERROR 0.1
#define WORK_ERROR 0.01
/* A line whose error is the tolerance has half its say. At first all lines are heard, since it is
 * not yet known which of them agree. */
#define FIRST_TOLERANCE 1.0
#define LAST_TOLERANCE 0.25
#define TOLERANCE_FACTOR 0.9
/* The optimiser removes accesses and seldom adds any. So where the samples show more than was
 * counted, the weights are most likely wrong, and the tolerance is this many times as wide. */
#define EXCESS_TOLERANCE 4
enum {
  /* Further rounds change the misses by less than a percent. */
  CALIBRATION_ROUNDS = 30,
  /* A rarer line is in the samples by luck, and would only pull the weights down. */
  MIN_CALIBRATING_EVENTS = 16,
  /* In standard errors. A larger difference from the count is the optimiser's doing. */
  MAX_CHANCE_ERRORS = 3,
};

/* ---- Touches ---- */
enum {
  /* Accesses merge only while far fewer lines have been used than the cache holds, so that no
   * layout could have evicted the line between them. */
  CACHE_LINES_PER_OPEN_TOUCH = 8,
  MAX_OPEN_TOUCHES = 64,
  /* Of a longer copy only the start is simulated; that already empties a usual L1 cache. */
  MAX_ACCESS_BYTES = 32768,
  /* Bounds the time that long copies and large objects can take. */
  MAX_BLOCKS_PER_TOUCH = 32,
};

/* ---- Objects ---- */
enum {
  /* One access registers a large object only this far around itself, which bounds its time. */
  REGISTERED_RADIUS_BYTES = 2048,
  /* Of a longer struct in a union, only this much is told from the other alternatives. */
  MAX_OVERLAID_BYTES = 1024,
  /* Memory may be reused unseen between bursts. So an earlier burst's objects are trusted only
   * while this many of their struct are seen again for each one that ends. */
  SURVIVORS_PER_ENDING = 8,
};

/* ---- Untraced code ---- */
enum {
  /* A library may use any part of a lock, a string object or a struct. This covers the usual ones,
   * without making all of a large member look hot. */
  MAX_UNSEEN_VALUE_BYTES = 64,
  /* Most text is shorter than its array. The C library's string functions read this much at once.
   */
  MAX_UNSEEN_ARRAY_BYTES = 32,
  /* Between a string function, which has next to no data of its own, and printf. */
  LINES_PER_LIBRARY_FUNCTION = 8,
};

/* ---- Time ---- */
enum {
  /* What a mispredicted branch costs. */
  WRONG_TURN_CYCLES = 15,
  /* A branch is predicted from the last 32 / this many jumps, about as a processor does it. */
  PATH_BITS_PER_JUMP = 4,
  /* Reading a real clock twice takes about 25 ns. One that is far slower is emulated. */
  MAX_TIMED_HIT_NS = 150,
  /* A load that took longer met an interrupt or a page fault. */
  MAX_TIMED_MISS_NS = 1200,
  /* A slower clock could not tell the levels apart. */
  MAX_NS_PER_TICK = 5,
};

/* ---- Strides ---- */
enum {
  /* Below all, since a walk also steps from one array or run of allocations to another. */
  MIN_REGULAR_STEPS_PERCENT = 85,
  /* A few steps from every burst show the spacing as well as all would. */
  STRIDE_TOUCHES_PER_BURST = 256,
  /* In shorter arrays too many of an object's neighbours are something else. */
  MIN_LONG_ARRAY_OBJECTS = 8,
};

#endif
