#include "analysis/changes/heap_time.h"

#include "analysis/changes/thresholds.h"
#include "support/numbers.h"

/* With threads a pool needs its lock, and it is no faster than the allocators that keep each size
 * apart. */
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

static bool writes(const struct cf_trace *trace, const struct cf_trace_burst *burst,
                   uint32_t struct_index) {
  for (uint32_t i = burst->first; i < burst->end; i++) {
    uint32_t owner = trace->touches[i].owner;
    if (owner != CF_NO_OWNER &&
        trace->nestings[owner].filled_by == trace->nestings[struct_index].filled_by &&
        trace->profile->sites[trace->timeline->moments[i].site].kind == CF_SITE_STORE)
      return true;
  }
  return false;
}

static bool is_written_by_several_threads(struct cf_arena *scratch, const struct cf_trace *trace,
                                          uint32_t struct_index) {
  const struct cf_burst **writers =
      CF_NEW(scratch, const struct cf_burst *, trace->profile->process_count);
  for (uint32_t i = 0; i < trace->burst_count; i++) {
    const struct cf_burst *burst = trace->bursts[i].sampled;
    if (!writes(trace, &trace->bursts[i], struct_index))
      continue;
    const struct cf_burst *earlier = writers[burst->process];
    if (earlier && earlier->header.thread != burst->header.thread)
      return true;
    writers[burst->process] = burst;
  }
  return false;
}

/* The census knows only the peak. But some field is mostly set once in each new object. */
static double allocations_in_whole_run(const struct cf_subject *subject) {
  const struct cf_struct *record = subject->entry->record;
  double objects = (double)subject->population.objects;
  double fewest = 0;
  for (uint32_t i = 0; i < record->field_count; i++) {
    double stores = (double)record->fields[i].counts[CF_USE_STORE] + (double)record->whole_stores;
    if (stores >= MIN_SHARE_OF_ONE_KIND * objects && (fewest == 0 || stores < fewest))
      fewest = stores;
  }
  return CF_MAX(fewest, objects);
}

static double lock_share(const struct cf_judge *judge, const struct cf_subject *subject) {
  const struct cf_trace *trace = judge->samples.trace;
  if (!trace || !is_written_by_several_threads(judge->scratch, trace, subject->index))
    return 0;
  return allocations_in_whole_run(subject) * CONTENDED_POOL_NS_PER_OBJECT /
         judge->adviser->waiting->user_ns;
}

/* A neighbour, such as a key that was allocated with its entry, now shares the object's page and
 * often its pair of lines. A replay would give it the same short wait afterwards. */
static double parted_share(const struct cf_judge *judge, const struct cf_subject *subject) {
  if (!subject->is_sampled)
    return 0;
  const struct cf_own_misses *own =
      &judge->own_misses[judge->adviser->nestings[subject->index].filled_by];
  return own->in_run_with_neighbour / CF_MAX(own->in_run, 1.0);
}

struct cf_pool_cost cf_pool_cost(const struct cf_judge *judge, const struct cf_subject *subject) {
  double lock = lock_share(judge, subject);
  double parted = parted_share(judge, subject);
  double parting = parted * subject->entry->waits.share * WAIT_FOR_PARTED_NEIGHBOUR;
  return (struct cf_pool_cost){lock + parting, parted,
                               lock > parting ? CF_OBSTACLE_POOL_LOCK
                                              : CF_OBSTACLE_USED_WITH_NEIGHBOURS};
}
