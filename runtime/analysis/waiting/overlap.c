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

/* Touches are not quite in the order of their first accesses, so this looks both ways. */
static bool is_within_window(uint32_t cycle, uint32_t earlier_cycle) {
  return (cycle - earlier_cycle + WINDOW_CYCLES) % (1U << CF_MOMENT_CYCLE_BITS) <=
         2 * WINDOW_CYCLES;
}

/* Whether the object has just missed; if not, it has now. No branch holds such a miss up for long,
 * since either way on mostly asks for the same object. */
static bool has_just_missed(struct cf_miss_window *window, uint32_t object, uint32_t cycle) {
  for (uint32_t i = 0; i < CF_MIN(window->object_count, CF_OVERLAPPED_OBJECTS); i++)
    if (window->objects[i].address == object && is_within_window(cycle, window->objects[i].cycle))
      return true;
  uint32_t slot = window->object_count++ % CF_OVERLAPPED_OBJECTS;
  window->objects[slot].address = object;
  window->objects[slot].cycle = cycle;
  return false;
}

static bool can_start_with_first(const struct cf_miss_window *window, struct cf_moment moment,
                                 uint32_t site_flags) {
  struct cf_moment first = window->first;
  if (moment.wrong_turns != first.wrong_turns || !is_within_window(moment.cycle, first.cycle))
    return false;
  return (site_flags & CF_SITE_EARLY_ADDRESS) ||
         (moment.site > first.site &&
          (uint32_t)(moment.site - first.site) < cf_site_lead(site_flags));
}

static float exposed_ns(const struct cf_latency *latency, float factor, float hidden_ns) {
  float cache_ns = latency->cache_ns * factor - (1 - latency->memory_share) * hidden_ns;
  float memory_ns = (latency->memory_ns - latency->memory_share * hidden_ns) * factor;
  return CF_MAX(cache_ns, 0) + CF_MAX(memory_ns, 0);
}

/* The time to transfer the line that missed, and any that its sweep has passed over. */
static float fetch_ns(struct cf_miss_window *window, uint32_t object, uint32_t line, float whole_ns,
                      bool is_walk, bool is_same_object) {
  struct cf_sweep_step step = cf_sweeps_follow(
      &window->sweeps, object, line, is_walk ? SKIPPING_STEP_LINES_IN_WALK : SKIPPING_STEP_LINES);
  float second_ns = CF_MAX(FURTHER_LINE_SHARE * whole_ns, L2_TRANSFER_NS);
  float line_ns = step.follows_partner ? second_ns : whole_ns;
  /* A stream fetches whole pairs, whichever of their lines miss. */
  if (step.is_stream)
    line_ns = (whole_ns + second_ns) / 2;
  float further_share = is_walk ? FURTHER_LINE_SHARE : 1;
  float own_share = is_same_object ? further_share : 1;
  window->sum.unused_lines += (double)step.passed_count - step.was_passed;
  return line_ns * ((float)step.passed_count * further_share + (step.was_passed ? 0 : own_share));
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

  /* Nothing waits for a store. */
  bool is_load = site->kind != CF_SITE_STORE;
  bool is_early = site->flags & CF_SITE_EARLY_ADDRESS;
  bool is_walk = is_load && !is_early;
  uint32_t object = object_of(trace, touch);
  bool is_same_object = is_load && has_just_missed(window, object, moment.cycle);
  float transfer_ns = fetch_ns(window, object, line, cost.transfer_ns, is_walk, is_same_object);
  miss.delay.transfer_ns = CF_MAX(transfer_ns, latency_ns / PARALLEL_MISSES);

  if (is_load) {
    if (!is_same_object && !can_start_with_first(window, moment, site->flags)) {
      window->first = moment;
      window->slowest_ns = 0;
    }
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
