#include "profile/allocator.h"

#include "support/numbers.h"

enum {
  WORD_BYTES = 8,
  SIZE_CLASSES_PER_DOUBLING = 4,
  /* Above the first, mimalloc gives a block whole slices of the second. */
  MIMALLOC_LARGEST_CLASS_BYTES = 128 << 10,
  MIMALLOC_SLICE_BYTES = 64 << 10,
};

/* 8, 16, 32, 48 and so on to 128, then 160, 192, 224, 256, 320 and so on. */
static uint64_t size_class_bytes(uint64_t requested_bytes) {
  if (requested_bytes <= WORD_BYTES)
    return WORD_BYTES;
  uint64_t step_bytes =
      (UINT64_C(1) << cf_floor_log2(requested_bytes - 1)) / SIZE_CLASSES_PER_DOUBLING;
  return cf_round_up(requested_bytes, CF_MAX(step_bytes, CF_MALLOC_ALIGN_BYTES));
}

uint64_t cf_block_bytes(enum cf_allocator allocator, uint64_t requested_bytes) {
  if (allocator == CF_ALLOCATOR_MIMALLOC && requested_bytes > MIMALLOC_LARGEST_CLASS_BYTES)
    return cf_round_up(requested_bytes, MIMALLOC_SLICE_BYTES);
  if (allocator != CF_ALLOCATOR_GLIBC)
    return size_class_bytes(requested_bytes);
  uint64_t bytes = cf_round_up(requested_bytes + WORD_BYTES, CF_MALLOC_ALIGN_BYTES);
  return CF_MAX(bytes, CF_MALLOC_MIN_STRIDE_BYTES);
}

const char *cf_allocator_name(enum cf_allocator allocator) {
  static const char *const names[CF_ALLOCATOR_COUNT] = {[CF_ALLOCATOR_GLIBC] = "glibc",
                                                        [CF_ALLOCATOR_JEMALLOC] = "jemalloc",
                                                        [CF_ALLOCATOR_MIMALLOC] = "mimalloc"};
  return names[allocator];
}
