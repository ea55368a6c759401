/* The numbers that steer the search for an order, each with its reason. */
#ifndef CF_ANALYSIS_SEARCH_THRESHOLDS_H
#define CF_ANALYSIS_SEARCH_THRESHOLDS_H

/* ---- Patterns ---- */

/* The weight of all the added line offsets together. It breaks ties, and gives way to a real gain.
 */
#define SHIFTED_SHARE 0.06
/* Every offset that malloc can give in a line of up to 128 bytes. */
enum { MAX_LINE_OFFSETS = 8 };

/* ---- Penalties, as shares of the struct's present misses ---- */

/* Each moved member lengthens the patch. In a large struct all moves together cost no more than the
 * second, so that they cannot hide a real gain. */
#define MOVE_PENALTY_SHARE 0.001
#define ALL_MOVES_PENALTY_SHARE 0.03
/* A member that only pads needs explaining, so it must bring a clear gain. */
#define PADDING_PENALTY_SHARE 0.03
/* At first low enough for the search to pass through such orders; it rises with each stage. */
#define VIOLATION_PENALTY_SHARE_PER_BYTE 0.0015

/* ---- Annealing ---- */

/* At first a step that adds this share of the present misses is taken about one time in three. */
#define FIRST_TEMPERATURE_SHARE 0.04
/* Per stage. Over all of them the temperature falls below the penalty of one move. */
#define COOLING_FACTOR 0.72
/* The first orders count as hot every used member, then those above each of these shares. */
#define WARM_SHARE_OF_HOTTEST 0.05
#define HOT_SHARE_OF_HOTTEST 0.45
enum {
  COOLING_STAGES = 12,
  /* At the end, as long as this many stages is spent on steps that only improve. */
  GREEDY_STAGES = 2,
  /* Members that are used together often stand in short runs, which should move whole. */
  MAX_MOVED_RUN = 4,
  MAX_SWAPPED_RUN = 3,
  /* A large struct may have few used members, and moving the others seldom helps. */
  TRIES_FOR_A_HOT_GROUP = 4,
  /* More steps than this for each pair of groups do more good in a fresh start. */
  STEPS_PER_PAIR = 30,
  /* A small struct has few orders, so more starts would find the same again. */
  MAX_STARTS_PER_GROUP = 5,
  /* Enough for a fresh start to lose the order before it. */
  SHUFFLE_STEPS_PER_GROUP = 2,
  /* Bounds the time for putting back what need not have moved. */
  STEPS_PER_UNDO_STEP = 8,
};

/* ---- Time ---- */
enum {
  /* A search is bounded by an estimate of its instructions, and not by a clock, so that its result
   * is always the same. These are the terms of that estimate. */
  INSTRUCTIONS_PER_MEMBER = 70,
  INSTRUCTIONS_PER_PAIR = 30,
  INSTRUCTIONS_PER_COST_STEP = 24,
  FIXED_COST_STEPS = 4,
  NEIGHBOUR_BYTES_PER_COST_STEP = 3, /* few of them lie near enough to count */
  /* A shorter search seldom meets an order twice. */
  MIN_STEPS_FOR_MEMO = 64,
  /* The memo should fit the L1 cache of the machine that searches. */
  MAX_MEMO_BITS = 11,
};

#endif
