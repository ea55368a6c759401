/* The numbers behind the estimate of a working set, each with its reason. */
#ifndef CF_ANALYSIS_MEMORY_THRESHOLDS_H
#define CF_ANALYSIS_MEMORY_THRESHOLDS_H

enum {
  /* Only a share of the lines is looked at, by hash, so that about this many misses are left. They
   * give the size to a few percent, and keep the report at exit quick. */
  ENOUGH_MISSES = 32 * 1024,
  /* Each of those stands for several, so a struct with fewer of them gets no figure. */
  MIN_SAMPLED_LINES = 8,
  /* Lines come back in clumps, as where two bursts overlap in a sweep. So it takes this many bursts
   * that met earlier lines to tell how many lines none met. */
  MIN_OVERLAPPING_BURSTS = 4,
  /* Or no more than one line or region in this many was met only once, so that few were missed. */
  PIECES_PER_SINGLE_PIECE = 8,
  /* If this many bursts meet a struct on average, the chance that none does is 1 in 20. */
  MIN_EXPECTED_BURSTS = 3,
};

/* Accesses at random meet a line or two of a page. A sweep meets at least this share of them. */
#define MIN_SWEPT_FULLNESS 0.1

#endif
