#include "analysis/changes/heap_time.h"

#include "analysis/changes/thresholds.h"
#include "support/numbers.h"

/* A pool has one lock, and is no faster than the allocators that keep each size apart. */
static bool is_pool_faster_than_malloc(const struct cf_profile *profile) {
  for (uint32_t i = 0; i < profile->burst_count; i++)
    if (profile->bursts[i].header.thread)
      return false;
  return cf_profile_allocator(profile) == CF_ALLOCATOR_GLIBC;
}

double cf_heap_time_share(const struct cf_judge *judge, double saved_bytes,
                          uint64_t pooled_objects) {
  const struct cf_analysis *analysis = judge->adviser->analysis;
  const struct cf_profile *profile = analysis->profile;
  if (analysis->timing != CF_TIMING_MEASURED || !profile->census)
    return 0;
  double user_ns = judge->adviser->waiting->user_ns;
  double saved_ns = saved_bytes * PAGE_FAULT_NS_PER_BYTE;
  if (is_pool_faster_than_malloc(profile))
    saved_ns += CF_MIN((double)pooled_objects * POOL_SAVED_NS_PER_OBJECT,
                       MAX_ALLOCATOR_SHARE_OF_TIME * user_ns);
  return saved_ns / (user_ns + (double)profile->census->peak.bytes * PAGE_FAULT_NS_PER_BYTE);
}
