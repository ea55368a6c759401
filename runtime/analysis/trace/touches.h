/* Coalesces the accesses of a burst into touches. Accesses that come too close together to miss in
 * any layout are merged, which leaves about one touch for ten accesses. */
#ifndef CF_ANALYSIS_TRACE_TOUCHES_H
#define CF_ANALYSIS_TRACE_TOUCHES_H

#include "profile/cache_geometry.h"
#include "profile/profile.h"

#define CF_BLOCK_BITS 26
#define CF_BLOCK_MASK ((1U << CF_BLOCK_BITS) - 1)
#define CF_NO_OWNER ((1U << 18) - 1)

/* Some bytes of one object within one block: a cache line, or 64 bytes of a longer one. Blocks that
 * lie gigabytes apart may get one number; a burst is too short for that to matter. */
struct cf_touch {
  uint64_t bytes; /* a bit for each byte of the block */
  uint64_t block : CF_BLOCK_BITS;
  uint64_t missed : 1;       /* in the present layouts */
  uint64_t owner : 18;       /* the outermost object's struct, or CF_NO_OWNER */
  int64_t offset_bytes : 19; /* of the block from the object's start; may be negative */
};

/* A second object that a touch belongs to, beside its owner: one that is overlaid on the owner (see
 * objects.h), or a union that is too large to be an owner. */
struct cf_overlaid_object {
  uint32_t struct_number; /* its index plus 1, or 0 for none */
  int32_t offset_bytes;   /* of the touch's block from its start */
};

/* The first access of a touch. */
struct cf_touch_origin {
  uint32_t event, site;
  uint32_t first_byte; /* within the block */
};

/* Room for touches, and what was put there. */
struct cf_touch_list {
  struct cf_touch *touches;
  struct cf_touch_origin *origins;
  struct cf_overlaid_object *overlaid; /* starts as all zeros */
  uint32_t count, capacity;
  uint32_t max_events;
  const struct cf_event *events; /* the burst's, until the next is coalesced */
  const uint32_t *timings;       /* per event; see cf_burst_timed_events */
  uint32_t event_count;          /* those that the touches stand for, from the first on */
  uint32_t idle_event_count;     /* of those, the ones that stand for no access */
};

struct cf_coalescer;

/* log2 of a block's size. */
uint32_t cf_block_shift(const struct cf_cache *cache);

struct cf_coalescer *cf_coalescer_new(struct cf_arena *arena, const struct cf_profile *profile,
                                      const struct cf_cache *cache);

/* Fills an empty list. The coalescer remembers objects from one burst to the next. */
void cf_coalesce_burst(struct cf_coalescer *coalescer, const struct cf_burst *burst,
                       struct cf_touch_list *list);

/* Goes on in another empty list, up to the burst's last timed load. Its `event_count` starts as the
 * first list's. */
void cf_coalesce_timed_rest(struct cf_coalescer *coalescer, struct cf_touch_list *rest);

/* The bits of a touch for the bytes from `start` up to `end`, both counted from the block's start
 * and free to lie outside it. */
static inline uint64_t cf_byte_range(int64_t start, int64_t end) {
  if (start >= 64 || end <= 0)
    return 0;
  return (start > 0 ? UINT64_MAX << start : UINT64_MAX) &
         (end < 64 ? ~(UINT64_MAX << end) : UINT64_MAX);
}

#endif
