/* The numbers that tell a saving from chance, each with its reason. */
#ifndef CF_ANALYSIS_REPLAY_THRESHOLDS_H
#define CF_ANALYSIS_REPLAY_THRESHOLDS_H

/* In picking the bursts to replay, all accesses together count this much beside all misses. */
#define IMPORTANCE_OF_ACCESSES 0.25

enum {
  /* However short the time, fewer bursts could not show whether a saving is widespread. */
  MIN_REPLAYED_BURSTS = 12,
  /* A small saving must show in enough bursts to stand out from the sampling error. */
  MIN_SAMPLED_SAVING_MISSES = 24,
  MIN_STANDARD_ERRORS = 2,
  /* One from a short phase of the run shows in few bursts, so it must be large there, and this many
   * times what the other bursts lose. */
  LARGE_SAMPLED_SAVING_MISSES = 200,
  LARGE_SAVING_PER_LOSS = 8,
  /* Allocators get memory from the system in pieces of about this size. */
  MIN_GAP_BETWEEN_HEAPS_BYTES = 1 << 20,
};

#endif
