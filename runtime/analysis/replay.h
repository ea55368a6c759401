/* Runs the trace through the cache again with members moved, to measure what a change saves. Each
 * change is measured on top of those already kept, so no saving counts twice. */
#ifndef CF_ANALYSIS_REPLAY_H
#define CF_ANALYSIS_REPLAY_H

#include "analysis/trace.h"

/* An offset for a member that leaves the struct. */
#define CF_MOVED_OUT UINT64_MAX

struct cf_change {
  uint32_t struct_index;
  const struct cf_placement *placements; /* every member */
  /* Where these differ, objects that lie stride_bytes apart move closer together. */
  uint32_t stride_bytes, new_stride_bytes;
};

struct cf_saving {
  double misses;  /* of the whole program; negative for a loss */
  bool is_steady; /* large enough, and spread over enough bursts, not to be chance */
};

struct cf_replay;

/* Where that many trials would replay more than `max_touches`, they use part of the trace. */
struct cf_replay *cf_replay_new(struct cf_arena *arena, const struct cf_trace *trace,
                                uint32_t trial_count, uint64_t max_touches);

struct cf_saving cf_replay_try(struct cf_replay *replay, const struct cf_change *change);

/* Keeps the change that was last tried. */
void cf_replay_keep(struct cf_replay *replay);

#endif
