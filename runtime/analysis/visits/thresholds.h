/* The numbers that decide how visits are found and described, each with its reason. */
#ifndef CF_ANALYSIS_VISITS_THRESHOLDS_H
#define CF_ANALYSIS_VISITS_THRESHOLDS_H

/* ---- Pieces ---- */
enum {
  /* The size of a pointer: fine enough to tell which end of an array or a struct is used. */
  PIECE_BYTES = 8,
  /* Only the ends of a longer member can share a line with another, so only they are cut up. */
  MAX_FULLY_CUT_BYTES = 256,
  CUT_END_BYTES = 64,
  /* A member has no more pieces; only a field of a damaged profile spans more. */
  MAX_FIELD_PIECES = 64,
};

/* ---- Visits from samples ---- */
enum {
  /* Shared among the structs by their misses. One struct has little use for more than the most, and
   * the least still gives rough figures for the report. */
  VISITS_PER_EFFORT = 8000,
  MAX_STRUCT_VISITS = 2500,
  MIN_STRUCT_VISITS = 12,
  /* The search looks at a bounded number of patterns, so yet more visits would not help it. */
  MAX_VISIT_EFFORT = 4,
  /* Fewer visits for large structs: these bound visits times pieces, and visits times size. */
  MAX_USES_PER_STRUCT = 1 << 18,
  MAX_BYTES_PER_STRUCT = 1 << 24,
  /* Fewer touches than this say nothing about a struct. */
  MIN_SAMPLED_TOUCHES = 24,
  /* Bounds the time for large objects and crowded lines. A step looks at one block or touch, or at
   * several pieces. */
  STEPS_PER_EFFORT = 8 * 1000 * 1000,
  PIECES_PER_STEP = 8,
  /* How many misses a line survives. It is less than the cache's lines, since those that are always
   * hot take some room. */
  LIFETIME_PERCENT_OF_LINES = 80,
  /* At least. Misses say most, but another order may turn a hit into a miss. */
  MISS_PICKS_PER_HIT_PICK = 2,
};

/* What the room of one line is worth, in misses for each visit. Less is not worth a longer search,
 * and more comes only from data that just fits the cache, for which no other input is the same. */
#define MIN_ROOM_MISSES 0.1
#define MAX_ROOM_MISSES 1.0

/* ---- Visits from counts ---- */
enum {
  /* Members whose counts are this close are taken to be used together. */
  CLOSE_COUNT_PERCENT = 85,
  /* Any further visit would weigh under a ten-thousandth of the highest count. */
  MAX_COUNT_VISITS = 64,
};

/* ---- Figures for the report ---- */

enum {
  /* Fewer bursts may each have met only the edge of a phase. */
  ENOUGH_MEETING_BURSTS = 4,
  /* Uses that would fill this many of the longest gaps between bursts seldom escape them all. If
   * they do, the optimiser has removed them. */
  MAX_MISSED_GAPS = 4,
};

/* Visits that hit count only where none misses. */
#define HIT_VISIT_WEIGHT 1e-6
/* A field is called hot if it is in this share of as many visits as the hottest. */
#define HOT_SHARE_OF_HOTTEST 0.25
/* Two fields that fewer visits use together are not worth showing. */
#define MIN_AFFINITY_SHARE 0.05
/* Nor is a start within a line that would round to no visits. */
#define MIN_LINE_START_SHARE 0.005
/* As much as a reader can take in. */
enum { MAX_AFFINITY_FIELDS = 24, MAX_AFFINITIES = 32, MAX_LINE_STARTS = 16 };
/* Enough source lines to hold nearly all the misses of a struct that is used all over a program. */
enum { MAX_MISS_SITES = 64 };

#endif
