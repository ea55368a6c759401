#include "analysis/trace/stride.h"

#include "support/numbers.h"

enum {
  /* How glibc's malloc spaces its allocations. */
  MALLOC_HEADER_BYTES = 8,
  MALLOC_MIN_BYTES = 32,
  REGULAR_PERCENT = 85,
  TOUCHES_PER_STRETCH = 256,
};

static uint32_t malloc_stride(uint64_t size_bytes) {
  uint64_t bytes = cf_round_up(size_bytes + MALLOC_HEADER_BYTES, CF_MALLOC_ALIGN_BYTES);
  return (uint32_t)CF_MAX(bytes, MALLOC_MIN_BYTES);
}

/* The steps from one touched object to the next, and how many are whole strides. */
struct steps {
  uint32_t all, of_array, of_malloc;
};

static void count_steps(const struct cf_trace *trace, const struct cf_stretch *stretch,
                        uint32_t struct_index, struct steps *steps) {
  int64_t size_bytes = trace->nestings[struct_index].size_bytes;
  int64_t previous = INT64_MIN;
  uint32_t end = CF_MIN(stretch->end, stretch->first_counted + TOUCHES_PER_STRETCH);
  for (uint32_t i = stretch->first_counted; i < end; i++) {
    const struct cf_touch *touch = &trace->touches[i];
    if (touch->owner != struct_index || !touch->missed)
      continue;
    int64_t address = cf_block_address(trace, touch) - touch->offset_bytes;
    if (previous != INT64_MIN && address != previous) {
      steps->all++;
      steps->of_array += (address - previous) % size_bytes == 0;
      steps->of_malloc += (address - previous) % malloc_stride(size_bytes) == 0;
    }
    previous = address;
  }
}

uint32_t cf_regular_stride(const struct cf_trace *trace, uint32_t struct_index) {
  uint32_t size_bytes = trace->nestings[struct_index].size_bytes;
  struct steps steps = {0};
  for (uint32_t i = 0; i < trace->stretch_count; i++)
    count_steps(trace, &trace->stretches[i], struct_index, &steps);
  uint64_t most = (uint64_t)steps.all * REGULAR_PERCENT / 100;
  bool is_array = steps.of_array > most;
  /* Steps fit both where one stride divides the other; then malloc's is the real one. */
  if (steps.of_malloc > most)
    return malloc_stride(size_bytes);
  return is_array ? size_bytes : 0;
}

uint32_t cf_resized_stride(const struct cf_struct *record, uint32_t stride_bytes,
                           uint64_t size_bytes) {
  return stride_bytes == record->size_bytes ? (uint32_t)size_bytes : malloc_stride(size_bytes);
}
