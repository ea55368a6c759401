/* What instrumented code and the runtime agree on for the census of the heap.
 *
 * A block is what malloc or `operator new` returns. An allocation of objects is what the source
 * gives a struct's type to: a whole block, or a piece of an arena. The runtime follows only those
 * that cover a sample point. The points are evenly spaced addresses, so a followed allocation
 * always lies in a followed block, and a later one at the same place is followed too. */
#ifndef CACHEFRAG_HEAP_H
#define CACHEFRAG_HEAP_H

#include "cachefrag_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

enum cf_allocation_flag {
  CF_ALLOCATION_BLOCK = 1 << 0,     /* it reports a new block, with any objects in it */
  CF_ALLOCATION_NEW = 1 << 1,       /* a `new` expression */
  CF_ALLOCATION_CONTAINER = 1 << 2, /* made by code in a system header */
  CF_ALLOCATION_TAIL = 1 << 3,      /* one object, with other bytes after it */
  CF_ALLOCATION_WRAPPED = 1 << 4,   /* the source calls something else than a library's allocator */
};

/* A place that allocates. Its indices are into the unit's tables. */
struct cf_abi_allocation {
  uint64_t struct_id;     /* 0 for a block of no known struct */
  uint32_t element_bytes; /* of one object, with any container's node around it */
  uint32_t flags;         /* cf_allocation_flag */
  uint32_t place;
  cf_abi_string allocator; /* the name of what it calls */
};

/* A sample point lies wherever the low 32 bits of `address * density` wrap round, so once in
 * 2^32 / density bytes. Halving the density keeps every other point. Its odd factor keeps the
 * points out of step with any allocator's spacing. At first every byte has a point. */
#define CF_FIRST_POINT_DENSITY (UINT64_C(829) << 23)

#define CF_COVERS_POINT(address, size_bytes, density)                                              \
  ((uint32_t)(-(address) * (density)) < (size_bytes) * (density))

/* One per unit that allocates, writable. */
struct cf_heap_handle {
  uint64_t point_density; /* never below the runtime's own, which it copies here on each call */
  struct cf_unit_handle *unit;
};

/* The filter has a byte for each slot, which is 0 unless a followed block starts at an address of
 * that slot. Neighbouring blocks have neighbouring slots, so it takes little of the cache. */
#define CF_FILTER_BITS 18
#define CF_FILTER_MULTIPLIER 1031U
#define CF_FILTER_SLOT(address)                                                                    \
  ((uint32_t)((address) * CF_FILTER_MULTIPLIER) >> (32 - CF_FILTER_BITS))

/* NOLINTBEGIN(bugprone-reserved-identifier): they must not collide with the host's names. */

extern uint8_t __cachefrag_filter[1 << CF_FILTER_BITS];

/* Called after an allocation. It may be skipped where that covers no point at the handle's density.
 */
void __cachefrag_allocated(const void *address, uint64_t size_bytes,
                           const struct cf_abi_allocation *site, struct cf_heap_handle *heap);

/* Called before a block is freed or resized. It may be skipped where the filter has a 0. */
void __cachefrag_freeing(const void *address);

/* NOLINTEND(bugprone-reserved-identifier) */

#ifdef __cplusplus
}
#endif
#endif
