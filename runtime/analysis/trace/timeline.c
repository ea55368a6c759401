#include "analysis/trace/timeline.h"

#include "analysis/cache/prefetcher.h"
#include "analysis/trace/thresholds.h"
#include "cachefrag_timing.h"
#include "support/numbers.h"

struct cf_timeline *cf_timeline_new(struct cf_arena *arena, uint32_t max_touches,
                                    uint32_t max_bursts, uint32_t blocks_shift) {
  struct cf_timeline *timeline = CF_NEW(arena, struct cf_timeline, 1);
  timeline->moments = CF_NEW(arena, struct cf_moment, max_touches);
  timeline->bursts = CF_NEW(arena, struct cf_burst_time, max_bursts);
  timeline->blocks_shift = blocks_shift;
  timeline->event_moments = CF_NEW(arena, uint32_t, MAX_BURST_EVENTS);
  return timeline;
}

/* Gives each event its cycle and wrong turns, and returns the cycles from `first_counted` on. The
 * order of the sites shows the branches. One counts as mispredicted if the same path last led to
 * another site. */
static double follow_events(struct cf_timeline *timeline, const struct cf_site *sites,
                            const struct cf_touch_list *list, uint32_t first_counted) {
  uint32_t quarters = 0;
  uint32_t warming_quarters = 0;
  uint32_t wrong_turns = 0;
  uint32_t path = 0;
  uint32_t previous_site = 0;
  for (uint32_t i = 0; i < list->event_count; i++) {
    uint32_t site = list->events[i].site;
    if (i == first_counted)
      warming_quarters = quarters;
    uint16_t *expected =
        &timeline
             ->next_sites[path * (uint32_t)CF_GOLDEN_RATIO / (UINT32_MAX / CF_PREDICTED_PATHS + 1)];
    if (*expected != (uint16_t)(site + 1)) {
      wrong_turns += *expected != 0;
      quarters += *expected ? 4 * WRONG_TURN_CYCLES : 0;
      *expected = (uint16_t)(site + 1);
    }
    path = site == previous_site + 1 ? path + 1 : (path << PATH_BITS_PER_JUMP) + site;
    previous_site = site;
    quarters += cf_site_quarter_cycles(sites[site].flags >> CF_SITE_CYCLES_SHIFT);
    timeline->event_moments[i] = quarters / 4 << 8 | (wrong_turns & UINT8_MAX);
  }
  return (quarters - warming_quarters) / 4.0;
}

/* What timing a hit takes, which is nearly all the clock's own doing; 0 without a timed load. */
static double mean_hit_ticks(const struct cf_touch_list *list, double ns_per_tick) {
  double sum = 0;
  uint32_t count = 0;
  for (uint32_t i = 0; i < list->event_count; i++)
    if (list->timings[i]) {
      sum += CF_MIN(list->timings[i] >> CF_TIMING_BITS, 2 * MAX_TIMED_HIT_NS / ns_per_tick);
      count++;
    }
  return count ? sum / count : 0;
}

struct burst_clock {
  double ns_per_tick, hit_ticks;
};

static void add_timed_misses(struct cf_arena *arena, struct cf_timeline *timeline,
                             const struct cf_touch_list *list, struct burst_clock clock,
                             struct cf_prefetcher *prefetcher) {
  for (uint32_t i = 0; i < list->count; i++) {
    const struct cf_touch *touch = &list->touches[i];
    if (!touch->missed)
      continue;
    struct cf_touch_origin origin = list->origins[i];
    bool is_foreseen =
        cf_prefetcher_foresees(prefetcher, origin.site, touch->block >> timeline->blocks_shift);
    uint32_t timing = list->timings[origin.event];
    double latency_ns = ((timing & CF_MAX_TIMING_TICKS) - clock.hit_ticks) * clock.ns_per_tick;
    if (timing && latency_ns <= MAX_TIMED_MISS_NS)
      CF_APPEND(arena, timeline->timed_misses, timeline->timed_miss_count,
                (struct cf_timed_miss){origin.site, touch->owner, (float)latency_ns, is_foreseen});
  }
}

void cf_timeline_add(struct cf_arena *arena, struct cf_timeline *timeline,
                     const struct cf_profile *profile, const struct cf_burst *burst,
                     const struct cf_touch_list *list, const struct cf_touch_list *timed_rest,
                     uint32_t first_touch, uint32_t warming_events) {
  struct cf_burst_time *time = &timeline->bursts[timeline->burst_count++];
  time->process = burst->process;
  time->cycles = follow_events(timeline, profile->sites, list, warming_events);
  for (uint32_t i = 0; i < list->count; i++) {
    uint32_t moment = timeline->event_moments[list->origins[i].event];
    timeline->moments[first_touch + i] =
        (struct cf_moment){.site = list->origins[i].site,
                           .first_byte = list->origins[i].first_byte,
                           .cycle = moment >> 8,
                           .wrong_turns = moment};
  }

  const struct cf_burst_chunk *header = &burst->header;
  if (!header->clock_ticks || header->end_ns == header->start_ns)
    return;
  double ns_per_tick = (double)(header->end_ns - header->start_ns) / (double)header->clock_ticks;
  struct burst_clock clock = {ns_per_tick, mean_hit_ticks(timed_rest, ns_per_tick)};
  /* Too slow a clock is of no use, as where it is emulated. */
  if (ns_per_tick > MAX_NS_PER_TICK || clock.hit_ticks * ns_per_tick > MAX_TIMED_HIT_NS) {
    timeline->badly_clocked_burst_count++;
    return;
  }
  timeline->clocked_burst_count++;
  struct cf_prefetcher prefetcher = {0};
  add_timed_misses(arena, timeline, list, clock, &prefetcher);
  add_timed_misses(arena, timeline, timed_rest, clock, &prefetcher);
  double work = (double)(list->event_count - warming_events) * (double)header->traced_work /
                header->event_count;
  uint32_t before = header->pace_before_ticks;
  uint32_t after = header->pace_after_ticks;
  double ns_per_pace = work / CF_PACE_WORK * ns_per_tick;
  time->most_ns = CF_MAX(before, after) * ns_per_pace;
  time->least_ns = before && after ? CF_MIN(before, after) * ns_per_pace : time->most_ns;
}
