#include "analysis/trace/stride.h"

#include "analysis/trace/thresholds.h"
#include "support/numbers.h"

/* glibc's malloc puts this much before each block. */
enum { MALLOC_HEADER_BYTES = 8 };

uint32_t cf_malloc_stride(uint64_t size_bytes) {
  uint64_t bytes = cf_round_up(size_bytes + MALLOC_HEADER_BYTES, CF_MALLOC_ALIGN_BYTES);
  return (uint32_t)CF_MAX(bytes, CF_MALLOC_MIN_STRIDE_BYTES);
}

/* The steps from one touched object to the next, and how many are whole strides. */
struct steps {
  uint32_t all, of_array, of_malloc;
};

static void count_steps(const struct cf_trace *trace, const struct cf_trace_burst *burst,
                        uint32_t struct_index, struct steps *steps) {
  int64_t size_bytes = trace->nestings[struct_index].size_bytes;
  int64_t previous = INT64_MIN;
  uint32_t end = CF_MIN(burst->end, burst->first_counted + STRIDE_TOUCHES_PER_BURST);
  for (uint32_t i = burst->first_counted; i < end; i++) {
    const struct cf_touch *touch = &trace->touches[i];
    if (touch->owner != struct_index || !touch->missed)
      continue;
    int64_t address = cf_block_address(trace, touch) - touch->offset_bytes;
    if (previous != INT64_MIN && address != previous) {
      steps->all++;
      steps->of_array += (address - previous) % size_bytes == 0;
      steps->of_malloc += (address - previous) % cf_malloc_stride(size_bytes) == 0;
    }
    previous = address;
  }
}

uint32_t cf_regular_stride(const struct cf_trace *trace, uint32_t struct_index) {
  uint32_t size_bytes = trace->nestings[struct_index].size_bytes;
  struct steps steps = {0};
  for (uint32_t i = 0; i < trace->burst_count; i++)
    count_steps(trace, &trace->bursts[i], struct_index, &steps);
  uint64_t most = (uint64_t)steps.all * MIN_REGULAR_STEPS_PERCENT / 100;
  bool is_array = steps.of_array > most;
  /* Steps fit both where one stride divides the other; then malloc's is the real one. */
  if (steps.of_malloc > most)
    return cf_malloc_stride(size_bytes);
  return is_array ? size_bytes : 0;
}

uint32_t cf_resized_stride(const struct cf_struct *record, uint32_t stride_bytes,
                           uint64_t size_bytes) {
  return stride_bytes == record->size_bytes ? (uint32_t)size_bytes : cf_malloc_stride(size_bytes);
}
