/* The numbers that decide what is worth an edit, and how long to look for one, each with its
 * reason. */
#ifndef CF_ANALYSIS_ADVICE_THRESHOLDS_H
#define CF_ANALYSIS_ADVICE_THRESHOLDS_H

/* ---- Samples or counts ---- */

/* With less, one burst could decide the advice. */
enum { MIN_BURSTS = 6, MIN_SAMPLED_ACCESSES = 20000 };
/* A struct that is this busy would show in the samples, had its code been built with sampling. */
#define MIN_UNSAMPLED_SHARE_OF_ACCESSES 0.02

/* ---- A new order, from samples ---- */

/* A saving below either share of the misses is not worth an edit, and may not survive another heap
 * or input. */
#define MIN_SHARE_OF_STRUCT 0.04
#define MIN_SHARE_OF_ALL 0.003
/* A program that hardly misses needs no advice. A saving must reach this number, or this share of
 * the accesses of a short run. */
#define NOTABLE_MISSES 20000
#define NOTABLE_SHARE_OF_ACCESSES 0.005
/* An order seldom saves over half of a struct's misses, so a struct with fewer is not searched. */
#define MIN_CANDIDATE_SHARE_OF_ALL (2 * MIN_SHARE_OF_ALL)
/* The cost of its room is a rougher figure, and each line has it, so it must be higher. */
#define MIN_CANDIDATE_ROOM_SHARE_OF_ALL 0.02
/* The search's prediction is rough, so an order is replayed even if it falls a little short. */
#define MIN_PREDICTED_SHARE_OF_LEAST 0.75
/* Where sweeps still fetch more than this of the lines that an order saves, it comes with a
 * warning: a stream with gaps is often slower than a full one. */
#define MAX_STILL_FETCHED_SHARE 0.5
/* With fewer misses in the samples, the replay could not tell a saving from chance. */
enum { MIN_SAMPLED_MISSES = 48 };

/* ---- Other runs ---- */

/* Another input has another mix of phases. An order must still gain if the bursts that it harms
 * became this many times as common. */
#define MIN_GAIN_PER_LOSS 3
/* An order that fails the replay is searched for again, each time for longer, if it promised this
 * share of all misses. Less is not worth the time at exit. */
#define RETRIED_SHARE_OF_ALL 0.02
enum { MAX_RETRIES = 3 };
/* On a shifted heap an order may lose no more than the noise in its visits. */
#define MAX_SHIFTED_LOSS_SHARE_OF_STRUCT 0.01

/* ---- A new order, from counts ---- */

/* Counts do not show what misses, so the order must touch this share fewer lines. */
#define MIN_SHARE_OF_LINES 0.15
/* A struct with fewer uses was little more than set up. */
enum { MIN_STRUCT_COUNT = 64 };

/* ---- An order that breaks pins ---- */

/* Setting a pin aside is a risk, so it is not proposed for the last tenth of a saving. */
#define MIN_SHARE_WITH_PINS_BACK 0.9

/* ---- Time, for one unit of effort. Together these keep the report at exit quick. ---- */

/* The search's time goes mostly by misses, but each struct gets enough for a fair try. */
#define SEARCH_SHARE_BY_MISSES 0.8
#define SEARCH_SHARE_EVEN 0.2
enum {
  MAX_CANDIDATES = 48,
  SAMPLE_SEARCH_INSTRUCTIONS = 180 * 1000 * 1000,
  MAX_SAMPLE_SEARCH_STRUCT_INSTRUCTIONS = 100 * 1000 * 1000,
  COUNT_SEARCH_INSTRUCTIONS = 300 * 1000 * 1000,
  MAX_COUNT_SEARCH_STRUCT_INSTRUCTIONS = 30 * 1000 * 1000,
  ORDER_REPLAY_TOUCHES = 2400 * 1000,
  /* Only the pinned structs that miss most are searched again, each for part of its first time. */
  MAX_UNPINNED_CANDIDATES = 6,
  INSTRUCTIONS_PER_UNPINNED_INSTRUCTION = 3,
  /* Further searches put pins back, to find those that cost little. */
  MAX_SEARCHES_WITH_PINS_BACK = 3,
  /* More patterns make each step of a search truer but slower, so a longer search gets more. */
  INSTRUCTIONS_PER_PATTERN = 220 * 1000,
  MIN_PATTERNS = 64,
  MAX_PATTERNS = 1024,
  /* Scratch memory is released after this many structs, since that takes system calls. */
  STRUCTS_PER_RELEASE = 16,
  /* Keeps the products of effort and these numbers from overflowing. */
  MAX_EFFORT = 10000,
};

#endif
