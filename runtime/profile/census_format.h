/* The chunks in which a process keeps its census of the heap.
 *
 * A peak is set very often while the heap grows, so nothing is copied then. It only gets a new
 * number. A site that is about to change first copies its amounts if it has not yet seen that
 * number, since they are still those of the peak. The reader does the same. */
#ifndef CF_PROFILE_CENSUS_FORMAT_H
#define CF_PROFILE_CENSUS_FORMAT_H

#include "cachefrag_heap.h"

/* Amounts are estimates, in this many parts of an object, an allocation or a byte. */
#define CF_AMOUNT_PARTS 256

struct cf_heap_amounts {
  uint64_t objects, allocations;
  uint64_t own_blocks; /* the allocations that have a block to themselves */
  uint64_t requested_bytes;
  uint64_t bytes;    /* with the allocator's overhead */
  uint64_t variance; /* of requested_bytes, in whole square bytes */
};

/* The amounts at one peak. */
struct cf_heap_peak {
  uint64_t number;
  struct cf_heap_amounts amounts;
};

/* All blocks together. Its peak is that of requested_bytes. */
struct cf_heap_chunk {
  uint32_t allocator; /* cf_allocator */
  uint32_t reserved;
  uint64_t noted_count, lost_count; /* of the calls that had to change the census */
  struct cf_heap_amounts alive;
  struct cf_heap_peak peak;
};

struct cf_heap_struct_chunk {
  uint64_t struct_id;
  uint64_t objects, peak_objects; /* in parts */
  uint64_t peak_number;
  /* In parts: the heap's peak if its objects shared no memory with other data; or 0. */
  uint64_t unfreed_heap_bytes;
};

struct cf_heap_site_chunk {
  uint64_t tables_hash; /* of its unit */
  struct cf_abi_allocation site;
  struct cf_heap_amounts alive;
  struct cf_heap_peak at_heap_peak, at_struct_peak;
};

/* Where and when a large block lay. A row whose end is 0 is unused. */
struct cf_heap_block {
  uint64_t start, end;
  uint64_t born_ns, ended_ns; /* monotonic clock; UINT64_MAX while it is alive */
  uint32_t site;              /* among the process's site chunks */
  uint32_t reserved;
};

/* Brings a site's copy of its amounts up to the peak with this number. */
static inline void cf_catch_up_with_peak(struct cf_heap_peak *copy, uint64_t peak_number,
                                         const struct cf_heap_amounts *alive) {
  if (copy->number != peak_number) {
    copy->number = peak_number;
    copy->amounts = *alive;
  }
}

/* A sign of -1 takes them off. */
static inline void cf_add_amounts(struct cf_heap_amounts *sum, const struct cf_heap_amounts *more,
                                  int sign) {
  sum->objects += (uint64_t)sign * more->objects;
  sum->allocations += (uint64_t)sign * more->allocations;
  sum->own_blocks += (uint64_t)sign * more->own_blocks;
  sum->requested_bytes += (uint64_t)sign * more->requested_bytes;
  sum->bytes += (uint64_t)sign * more->bytes;
  sum->variance += (uint64_t)sign * more->variance;
}

#endif
