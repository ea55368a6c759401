#include "analysis/waiting/overlap.h"

#include "analysis/waiting/thresholds.h"
#include "cachefrag_timing.h"
#include "support/numbers.h"

/* Outside structs, two lines side by side stand for an object. */
static uint32_t object_of(const struct cf_trace *trace, const struct cf_touch *touch) {
  if (touch->owner == CF_NO_OWNER)
    return touch->block | 1;
  return (uint32_t)(cf_block_address(trace, touch) - touch->offset_bytes);
}

static bool overlaps(const struct cf_miss_window *window, struct cf_moment moment, uint32_t object,
                     bool is_early) {
  /* Touches are not quite in the order of their first accesses. */
  uint32_t cycles =
      (uint32_t)(moment.cycle - window->first.cycle + WINDOW_CYCLES) % (1U << CF_MOMENT_CYCLE_BITS);
  if (!window->miss_count || cycles > 2 * WINDOW_CYCLES)
    return false;
  /* A branch on one line's data hardly delays the object's next: it was fetched on the way. */
  for (uint32_t i = 0; i < CF_MIN(window->miss_count, CF_OVERLAPPED_OBJECTS); i++)
    if (window->objects[i] == object)
      return true;
  return is_early && moment.wrong_turns == window->first.wrong_turns;
}

static float exposed_ns(const struct cf_latency *latency, float factor, float hidden_ns) {
  float cache_ns = latency->cache_ns * factor - (1 - latency->memory_share) * hidden_ns;
  float memory_ns = (latency->memory_ns - latency->memory_share * hidden_ns) * factor;
  return CF_MAX(cache_ns, 0) + CF_MAX(memory_ns, 0);
}

struct cf_priced_miss cf_price_miss(struct cf_miss_window *window, uint32_t touch_index,
                                    uint32_t line) {
  const struct cf_trace *trace = window->latencies->trace;
  const struct cf_touch *touch = &trace->touches[touch_index];
  struct cf_moment moment = trace->timeline->moments[touch_index];
  const struct cf_site *site = &trace->profile->sites[moment.site];
  uint32_t group = cf_group_of(trace, touch);
  struct cf_footprint_cost cost = window->costs[group];
  struct cf_priced_miss miss = {.is_foreseen =
                                    cf_prefetcher_foresees(&window->prefetcher, moment.site, line)};
  miss.latency = cf_latency_of(window->latencies, moment.site, group, miss.is_foreseen);
  float latency_ns = (miss.latency->cache_ns + miss.latency->memory_ns) * cost.latency_factor;
  miss.delay.transfer_ns = CF_MAX(cost.transfer_ns, latency_ns / PARALLEL_MISSES);

  /* Nothing waits for a store. */
  if (site->kind != CF_SITE_STORE) {
    bool is_early = site->flags & CF_SITE_EARLY_ADDRESS;
    uint32_t object = object_of(trace, touch);
    if (!overlaps(window, moment, object, is_early)) {
      window->first = moment;
      window->slowest_ns = 0;
      window->miss_count = 0;
    }
    window->objects[window->miss_count++ % CF_OVERLAPPED_OBJECTS] = object;
    float own_ns =
        exposed_ns(miss.latency, cost.latency_factor, is_early ? HIDDEN_EARLY_NS : HIDDEN_LATE_NS);
    if (own_ns > window->slowest_ns) {
      miss.delay.stall_ns = own_ns - window->slowest_ns;
      miss.delay.transfer_ns = CF_MAX(miss.delay.transfer_ns - miss.delay.stall_ns, 0);
      window->slowest_ns = own_ns;
    }
  }
  window->sum.stall_ns += miss.delay.stall_ns;
  window->sum.transfer_ns += miss.delay.transfer_ns;
  return miss;
}
