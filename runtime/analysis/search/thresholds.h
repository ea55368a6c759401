/* The numbers that steer the search for an order, each with its reason. */
#ifndef CF_ANALYSIS_SEARCH_THRESHOLDS_H
#define CF_ANALYSIS_SEARCH_THRESHOLDS_H

/* ---- Shifted heaps ---- */

/* Objects need no shifted copies if each start in a line has this much of an even share. */
#define MIN_SHARE_OF_EVEN_WEIGHT 0.5
/* Below all, since a few objects of an aligned struct may lie on the stack. */
#define MIN_ALIGNED_SHARE 0.9
/* The weight of each shifted heap, where the profiled one has 1. It is nearly the same, so that the
 * profiled heap only decides between orders that are otherwise as good. */
#define SHIFT_WEIGHT 0.9
/* Where the program aligns its objects, the shifted heaps only break ties. */
#define UNLIKELY_SHIFT_WEIGHT 0.02
/* Every offset that malloc can give in a line of up to 128 bytes. */
enum { MAX_LINE_OFFSETS = 8 };

/* ---- The smallest patch ---- */

/* The last few percent of a gain take many moves, and are the first to go on another input. */
#define KEPT_SHARE_OF_GAIN 0.95
/* What hot members at the very end cost more than at the very start, in moves. It is well below 1,
 * so that it only decides between patches of one size. */
#define HOT_LAST_PENALTY_MOVES 0.1
/* At first a step that adds a move is taken about one time in four. */
#define FIRST_TEMPERATURE_MOVES 0.7

/* ---- Penalties, as shares of the struct's present misses ---- */

/* While the search looks for the best gain, moves cost just enough not to be made for nothing. In a
 * large struct all moves together cost no more than the second, so that they cannot hide a real
 * gain. */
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
