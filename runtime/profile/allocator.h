/* What a block takes with each of the allocators that the census knows. */
#ifndef CF_PROFILE_ALLOCATOR_H
#define CF_PROFILE_ALLOCATOR_H

#include <stdint.h>

/* Profiles hold these numbers. Any other allocator is taken for glibc's. */
enum cf_allocator {
  CF_ALLOCATOR_GLIBC,
  CF_ALLOCATOR_JEMALLOC,
  CF_ALLOCATOR_MIMALLOC,
  CF_ALLOCATOR_COUNT
};

/* Of glibc's malloc: what its blocks are aligned to, and the least distance between two. */
#define CF_MALLOC_ALIGN_BYTES 16U
#define CF_MALLOC_MIN_STRIDE_BYTES 32U

/* The request with its header and rounding: how far apart two such blocks lie at the least. */
uint64_t cf_block_bytes(enum cf_allocator allocator, uint64_t requested_bytes);

/* "glibc", "jemalloc" or "mimalloc". */
const char *cf_allocator_name(enum cf_allocator allocator);

#endif
