/* Where the bytes of an object go when its members, and those of the objects in it, move. */
#ifndef CF_ANALYSIS_REPLAY_REMAP_H
#define CF_ANALYSIS_REPLAY_REMAP_H

#include "analysis/result/result.h"
#include "analysis/trace/trace.h"

/* An offset for a member that leaves the struct. */
#define CF_MOVED_OUT UINT64_MAX

struct cf_change {
  uint32_t struct_index;
  const struct cf_placement *placements; /* every member; null for no change */
  /* Where these differ, objects that lie stride_bytes apart move closer together. */
  uint32_t stride_bytes, new_stride_bytes;
  /* Or they move to these slots of a pool, new_stride_bytes apart; see slots.h. */
  const uint32_t *slots;
  bool starts_on_line;           /* the first of them does; else it starts as malloc's blocks do */
  uint32_t pointer_offset_bytes; /* if not 0, a use of a member that moved out loads this too */
  /* The bytes that the objects would be spread over, as a share of those now. A smaller footprint
   * brings each miss nearer. 0 means new_stride_bytes / stride_bytes, or 1 without those. */
  double footprint_share;
};

/* Enough for any touch of members that are not scattered over many lines; the rest are left out. */
#define CF_MAX_NEW_BLOCKS 11

/* The blocks that a touch's bytes move to, as distances from its own. */
struct cf_new_blocks {
  int32_t blocks[CF_MAX_NEW_BLOCKS];
  uint32_t count;
};

/* Whether that distance leads to a member that moved out. */
bool cf_is_moved_out(int32_t distance_blocks);

struct cf_remap;

/* The changes are per struct, and must outlast the result. */
struct cf_remap *cf_remap_new(struct cf_arena *arena, const struct cf_trace *trace,
                              const struct cf_change *changes);

/* Null where the touch stays as it is. The result holds until the next call. */
const struct cf_new_blocks *cf_remap_touch(struct cf_remap *remap, const struct cf_touch *touch);

#endif
