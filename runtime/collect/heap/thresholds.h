/* The numbers that decide how many allocations the census follows, each with its reason. */
#ifndef CF_COLLECT_HEAP_THRESHOLDS_H
#define CF_COLLECT_HEAP_THRESHOLDS_H

#include "cachefrag_heap.h"

/* After the exact start, the points lie about 300 bytes apart. Closer ones would save nothing. */
#define SECOND_POINT_DENSITY (CF_FIRST_POINT_DENSITY >> 9)
/* About 10 KB apart, following costs an ordinary program a few instructions for each allocation. */
#define USUAL_POINT_DENSITY (CF_FIRST_POINT_DENSITY >> 14)

enum {
  /* A program that allocates no more often than this gets an exact census. */
  EXACT_ALLOCATIONS = 2048,
  /* The points are thinned at most once in this many followed allocations. */
  ALLOCATIONS_PER_THINNING = 512,
  /* This many give the heap's size to about 2%, and keep the filter nearly empty. */
  ENOUGH_FOLLOWED = 3000,
  /* Thinning would lose the few objects of a site that has had no more than this, so it spares
   * them.
   */
  RARE_SITE_ALLOCATIONS = 64,
  /* Objects have a block to themselves if it is less than twice their size and a header like this.
   */
  WRAPPER_HEADER_BYTES = 32,
};

/* ---- Large blocks ---- */
enum {
  /* A smaller block fits in an L1 cache, and a program may have millions. */
  LEAST_LARGE_BLOCK_BYTES = 32 * 1024,
  /* They add 40 KiB to a profile. */
  SAVED_LARGE_BLOCKS = 1024,
  /* A burst seldom meets a block that lives less long, so its row is used again. The bound doubles
   * as ended blocks take up rows, which leaves room for those of a long run. */
  LEAST_SAVED_LIFE_NS = 1000 * 1000,
  ENDED_BLOCKS_PER_DOUBLING = 64,
};

enum {
  /* Looking at every struct after each allocation would be slow. This may miss 3% of a peak. */
  LOOKS_PER_HEAP = 32,
  LEAST_GROWTH_BYTES = 64 << 10,
};

#endif
