#include "analysis/trace/stride.h"

#include "analysis/trace/thresholds.h"
#include "profile/census.h"
#include "support/numbers.h"

/* Whether nearly every step from one missing object to the next is a whole number of strides. */
static bool steps_fit(const struct cf_trace *trace, uint32_t struct_index, uint64_t stride_bytes) {
  if (stride_bytes == 0 || stride_bytes > UINT32_MAX)
    return false;
  uint64_t step_count = 0;
  uint64_t fitting_count = 0;
  for (const struct cf_trace_burst *burst = trace->bursts;
       burst < trace->bursts + trace->burst_count; burst++) {
    int64_t previous = INT64_MIN;
    uint32_t end = CF_MIN(burst->end, burst->first_counted + STRIDE_TOUCHES_PER_BURST);
    for (uint32_t i = burst->first_counted; i < end; i++) {
      const struct cf_touch *touch = &trace->touches[i];
      if (touch->owner != struct_index || !touch->missed)
        continue;
      int64_t address = cf_block_address(trace, touch) - touch->offset_bytes;
      if (previous != INT64_MIN && address != previous) {
        step_count++;
        fitting_count += (address - previous) % (int64_t)stride_bytes == 0;
      }
      previous = address;
    }
  }
  return fitting_count > step_count * MIN_REGULAR_STEPS_PERCENT / 100;
}

static bool lies_in_long_arrays(const struct cf_struct_census *census) {
  return census->array_objects / MIN_REGULAR_STEPS_PERCENT > census->peak.objects / 100 &&
         census->peak.objects / MIN_LONG_ARRAY_OBJECTS >= census->peak.allocations;
}

uint32_t cf_regular_stride(const struct cf_trace *trace, uint32_t struct_index) {
  const struct cf_profile *profile = trace->profile;
  const struct cf_struct *record = &profile->structs[struct_index];
  const struct cf_struct_census *census = record->census;
  uint32_t size_bytes = trace->nestings[struct_index].size_bytes;
  if (census && lies_in_long_arrays(census))
    return size_bytes;
  uint64_t stride_bytes = size_bytes;
  /* Objects that fit the cache are not those that miss, which then lie outside the heap. */
  if (census && census->peak.bytes >= trace->cache.size_bytes)
    stride_bytes = cf_site_stride(profile, record, census->sites, size_bytes);
  else if (!profile->census &&
           steps_fit(trace, struct_index, cf_allocation_bytes(profile, size_bytes)))
    return (uint32_t)cf_allocation_bytes(profile, size_bytes);
  return steps_fit(trace, struct_index, stride_bytes) ? (uint32_t)stride_bytes : 0;
}

uint32_t cf_resized_stride(const struct cf_profile *profile, const struct cf_struct *record,
                           uint32_t stride_bytes, uint64_t size_bytes) {
  const struct cf_allocation_site *site = record->census ? record->census->sites : NULL;
  if (site && stride_bytes == cf_site_stride(profile, record, site, record->size_bytes))
    return (uint32_t)cf_site_stride(profile, record, site, size_bytes);
  return (uint32_t)(stride_bytes == record->size_bytes ? size_bytes
                                                       : cf_allocation_bytes(profile, size_bytes));
}
