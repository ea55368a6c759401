#include "analysis/trace/trace.h"

#include "analysis/cache/cache.h"
#include "analysis/trace/calibration.h"
#include "analysis/trace/thresholds.h"
#include "analysis/trace/unseen_uses.h"
#include "support/numbers.h"
#include "support/resample.h"
#include "support/sort.h"

struct tracer {
  struct cf_arena *arena, *scratch;
  struct cf_trace *trace;
  struct cf_coalescer *coalescer;
  struct cf_simulator simulator;
  struct cf_touch_origin *origins;
  struct cf_simulator rest_simulator;
  struct cf_touch_list empty_rest;
  struct cf_calibration *calibration;
  double *access_shares;    /* per burst, of its events */
  double accesses, misses;  /* so far, by the weights that the bursts came with */
  uint32_t *missed_structs; /* those that have missed so far */
  uint32_t missed_struct_count;
  uint32_t effort;
};

static uint32_t add_nested(const struct cf_trace *trace, const struct cf_touch *touch,
                           struct cf_touched_object *objects, uint32_t outer, uint32_t count) {
  const struct cf_nesting *nesting = &trace->nestings[objects[outer].struct_index];
  int64_t offset = cf_block_address(trace, touch) - objects[outer].address;
  int64_t last_byte = offset + cf_floor_log2(touch->bytes);
  int64_t first_byte = CF_MAX(offset + __builtin_ctzll(touch->bytes), 0);
  for (uint32_t i = cf_first_part_after(nesting, (uint32_t)first_byte);
       i < nesting->part_count && nesting->parts[i].start_bytes <= last_byte; i++) {
    const struct cf_part *part = &nesting->parts[i];
    if (!part->is_large)
      continue;
    uint64_t bytes =
        touch->bytes & cf_byte_range(part->start_bytes - offset, part->end_bytes - offset);
    if (bytes && count < CF_MAX_TOUCHED_OBJECTS) {
      uint32_t start =
          cf_element_start(trace->nestings, part, (uint32_t)(offset + __builtin_ctzll(bytes)));
      objects[count++] = (struct cf_touched_object){objects[outer].address + start,
                                                    part->struct_index, objects[outer].is_overlaid};
    }
  }
  return count;
}

uint32_t cf_touched_objects(const struct cf_trace *trace, const struct cf_touch *touch,
                            struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS]) {
  int64_t address = cf_block_address(trace, touch);
  struct cf_overlaid_object overlaid = trace->overlaid[touch - trace->touches];
  uint32_t count = 0;
  if (touch->owner != CF_NO_OWNER)
    objects[count++] =
        (struct cf_touched_object){address - touch->offset_bytes, touch->owner, false};
  if (overlaid.struct_number)
    objects[count++] = (struct cf_touched_object){address - overlaid.offset_bytes,
                                                  overlaid.struct_number - 1, true};
  for (uint32_t outer = 0; outer < count; outer++)
    if (trace->nestings[objects[outer].struct_index].has_large_parts)
      count = add_nested(trace, touch, objects, outer, count);
  return count;
}

static void tally_touches(struct tracer *tracer, const struct cf_trace_burst *burst) {
  struct cf_trace *trace = tracer->trace;
  for (uint32_t index = burst->first_counted; index < burst->end; index++) {
    const struct cf_touch *touch = &trace->touches[index];
    struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS];
    uint32_t count = cf_touched_objects(trace, touch, objects);
    uint32_t site = trace->timeline->moments[index].site;
    if (!count && touch->missed) {
      trace->unowned.misses += burst->weight;
      cf_add_site_sum(tracer->arena, &trace->unowned.site_misses,
                      (struct cf_site_sum){site, CF_NONE, burst->weight});
    }
    for (uint32_t i = 0; i < count; i++) {
      struct cf_struct_tally *tally = &trace->tallies[objects[i].struct_index];
      if (tally->last_touch == index + 1)
        continue;
      tally->burst_count += tally->last_touch <= burst->first_counted;
      tally->last_touch = index + 1;
      tally->sampled_touches++;
      if (!touch->missed) {
        tally->hits += burst->weight;
        continue;
      }
      if (!tally->sampled_misses++)
        CF_APPEND(tracer->scratch, tracer->missed_structs, tracer->missed_struct_count,
                  objects[i].struct_index);
      tally->error.burst_misses += burst->weight;
      tally->overlaid_misses += objects[i].is_overlaid ? burst->weight : 0;
      cf_add_site_sum(tracer->arena, &tally->site_misses,
                      (struct cf_site_sum){site, objects[i].struct_index, burst->weight});
    }
  }
}

/* Returns the burst's misses. Neighbouring bursts mostly see the same phase of the run, so half
 * their squared difference estimates the variance of one. */
static double close_burst(struct cf_sampling_error *error, double accesses, bool is_first) {
  double misses = error->burst_misses;
  double difference = misses - error->last_rate * accesses;
  if (!is_first)
    error->variance += difference * difference / 2;
  error->last_rate = misses / accesses;
  error->burst_misses = 0;
  return misses;
}

static void tally_burst(struct tracer *tracer, uint32_t index) {
  struct cf_trace *trace = tracer->trace;
  struct cf_trace_burst *burst = &trace->bursts[index];
  double accesses = burst->weight * burst->counted_events;
  tally_touches(tracer, burst);
  trace->error.burst_misses = burst->misses * burst->weight;
  trace->misses += close_burst(&trace->error, accesses, index == 0);
  for (uint32_t i = 0; i < tracer->missed_struct_count; i++) {
    struct cf_struct_tally *tally = &trace->tallies[tracer->missed_structs[i]];
    tally->misses += close_burst(&tally->error, accesses, index == 0);
  }
}

uint64_t cf_standard_error(const struct cf_sampling_error *error) {
  return cf_square_root(error->variance);
}

/* Marks the misses, and returns how many touches warm the cache. A burst starts from the cache that
 * the one before left, which is right for lines that are always hot and wrong for the rest. So
 * nothing counts until misses have refilled the cache, or half of the burst has passed. */
static uint32_t simulate(const struct cf_trace *trace, const struct cf_simulator *simulator,
                         const struct cf_touch_list *list) {
  uint32_t lines = simulator->sets * simulator->ways;
  uint32_t blocks_shift = trace->line_shift - trace->block_shift;
  uint32_t misses = 0;
  uint32_t warming = 0;
  for (uint32_t i = 0; i < list->count; i++) {
    if (warming == i && misses < lines && list->origins[i].event < list->event_count / 2)
      warming++;
    bool missed = cf_simulator_misses(simulator, list->touches[i].block >> blocks_shift);
    list->touches[i].missed = missed;
    misses += missed;
  }
  return warming;
}

/* A burst that is cut short would lose its timed loads, and its misses would get guessed latencies.
 * So it is read on, in a copy of the cache, since replays see only the touches that are kept. */
static struct cf_touch_list simulate_timed_rest(struct tracer *tracer, uint32_t first_event) {
  struct cf_touch_list rest = tracer->empty_rest;
  rest.event_count = first_event;
  cf_coalesce_timed_rest(tracer->coalescer, &rest);
  cf_simulator_copy(&tracer->rest_simulator, &tracer->simulator);
  simulate(tracer->trace, &tracer->rest_simulator, &rest);
  return rest;
}

/* A program that misses often soon shows how, so the rest of each burst is not worth the time. */
static uint32_t enough_events(const struct tracer *tracer) {
  const struct cf_trace *trace = tracer->trace;
  double misses = (double)tracer->simulator.sets * tracer->simulator.ways * CACHE_FILLS_PER_BURST *
                  tracer->effort;
  double events = misses * (tracer->accesses + 1) / (tracer->misses + 1);
  if (trace->burst_count < BURSTS_TO_LEARN_MISS_RATE || events > MAX_BURST_EVENTS)
    return MAX_BURST_EVENTS;
  return CF_MAX((uint32_t)events, MIN_BURST_EVENTS);
}

static void note_long_copies(struct cf_trace *trace, const struct cf_touch_list *list) {
  uint32_t *longest = trace->longest_copy_bytes;
  uint32_t all = trace->profile->struct_count;
  for (const struct cf_event *event = list->events; event < list->events + list->event_count;
       event++)
    if (event->size_bytes > MAX_ACCESS_BYTES) {
      uint32_t owner = CF_MIN(trace->profile->sites[event->site].struct_index, all);
      longest[owner] = CF_MAX(longest[owner], event->size_bytes);
      longest[all] = CF_MAX(longest[all], event->size_bytes);
    }
}

static void add_burst(struct tracer *tracer, const struct cf_burst *sampled, double work,
                      uint32_t room) {
  struct cf_trace *trace = tracer->trace;
  struct cf_touch_list list = {.touches = trace->touches + trace->touch_count,
                               .origins = tracer->origins,
                               .overlaid = trace->overlaid + trace->touch_count,
                               .capacity = room,
                               .max_events = enough_events(tracer)};
  cf_coalesce_burst(tracer->coalescer, sampled, &list);
  if (!list.event_count)
    return;
  note_long_copies(trace, &list);
  uint32_t library_lines = cf_library_lines(trace->profile, list.events, list.event_count);
  cf_simulator_reserve(&tracer->simulator, library_lines);
  uint32_t warming = simulate(trace, &tracer->simulator, &list);
  uint32_t warming_events = list.event_count / 2;
  if (warming < list.count)
    warming_events = CF_MIN(warming_events, list.origins[warming].event);
  struct cf_touch_list rest = simulate_timed_rest(tracer, list.event_count);
  cf_timeline_add(tracer->arena, trace->timeline, trace->profile, sampled, &list, &rest,
                  trace->touch_count, warming_events);

  uint32_t misses = 0;
  for (uint32_t i = warming; i < list.count; i++)
    misses += list.touches[i].missed;
  uint32_t access_count = CF_MAX(list.event_count - list.idle_event_count, 1);
  uint32_t counted_events = list.event_count - warming_events;
  double access_share = (double)access_count / list.event_count;
  double events = sampled->header.event_count * work / (double)sampled->header.traced_work;
  double weight = events / counted_events;
  cf_calibration_add_burst(tracer->calibration, list.events + warming_events, counted_events,
                           weight);
  tracer->accesses += events * access_share;
  tracer->misses += misses * weight;
  tracer->access_shares[trace->burst_count] = access_share;
  trace->bursts[trace->burst_count++] =
      (struct cf_trace_burst){.first = trace->touch_count,
                              .first_counted = trace->touch_count + warming,
                              .end = trace->touch_count + list.count,
                              .misses = misses,
                              .library_lines = library_lines,
                              .counted_events = counted_events,
                              .sampled = sampled};
  trace->touch_count += list.count;
  trace->sampled_accesses += access_count;
}

/* The run's misses in a cache that lacks some lines. They are marked in `copy`, unless it is null.
 */
static double simulate_again(const struct cf_trace *trace, struct cf_simulator *simulator,
                             uint32_t lost_lines, struct cf_trace *copy) {
  uint32_t blocks_shift = trace->line_shift - trace->block_shift;
  double misses = 0;
  cf_simulator_empty(simulator);
  for (uint32_t index = 0; index < trace->burst_count; index++) {
    const struct cf_trace_burst *burst = &trace->bursts[index];
    cf_simulator_reserve(simulator, burst->library_lines + lost_lines);
    uint32_t counted_misses = 0;
    for (uint32_t i = burst->first; i < burst->end; i++) {
      bool missed = cf_simulator_misses(simulator, trace->touches[i].block >> blocks_shift);
      counted_misses += missed && i >= burst->first_counted;
      if (copy)
        copy->touches[i].missed = missed;
    }
    if (copy)
      copy->bursts[index].misses = counted_misses;
    misses += counted_misses * burst->weight;
  }
  return misses;
}

static void tally_bursts(struct tracer *tracer) {
  struct cf_trace *trace = tracer->trace;
  for (uint32_t i = 0; i < trace->burst_count; i++)
    tally_burst(tracer, i);
  uint32_t lost_lines = tracer->simulator.sets * tracer->simulator.ways / LINES_PER_LOST_LINE + 1;
  double misses = simulate_again(trace, &tracer->simulator, lost_lines, NULL);
  trace->misses_per_lost_line = CF_MAX(misses - trace->misses, 0) / lost_lines;
}

static int compare_by_thread(const void *left, const void *right, const void *context) {
  const struct cf_burst *bursts = context;
  const struct cf_burst *a = &bursts[*(const uint32_t *)left];
  const struct cf_burst *b = &bursts[*(const uint32_t *)right];
  return a->process != b->process ? CF_COMPARE(a->process, b->process)
                                  : CF_COMPARE(a->header.thread, b->header.thread);
}

/* Many short bursts tell more than few long ones, so bursts are cut short before any is left out.
 * Each must still outlast the warming of the cache. */
static uint32_t max_bursts(const struct cf_trace *trace, uint32_t effort) {
  uint32_t least = (trace->cache.size_bytes >> trace->block_shift) * CACHE_FILLS_PER_BURST;
  return effort * TOUCHES_PER_EFFORT /
         CF_MIN(CF_MAX(least, MIN_BURST_TOUCHES), ENOUGH_BURST_TOUCHES);
}

static void add_bursts(struct tracer *tracer) {
  const struct cf_trace *trace = tracer->trace;
  const struct cf_burst *bursts = trace->profile->bursts;
  uint32_t *order = CF_NEW(tracer->scratch, uint32_t, trace->profile->burst_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < trace->profile->burst_count; i++)
    if (bursts[i].header.event_count && bursts[i].header.traced_work)
      order[count++] = i;
  cf_sort(tracer->scratch, order, count, sizeof *order, compare_by_thread, bursts);
  double *work = CF_NEW(tracer->scratch, double, count);
  for (uint32_t i = 0; i < count; i++)
    work[i] = (double)bursts[order[i]].header.represented_work;
  cf_resample(work, count, max_bursts(trace, tracer->effort));

  uint32_t bursts_left = 0;
  for (uint32_t i = 0; i < count; i++)
    bursts_left += work[i] > 0;
  for (uint32_t i = 0; i < count && bursts_left; i++)
    if (work[i] > 0) {
      uint32_t room = (tracer->effort * TOUCHES_PER_EFFORT - trace->touch_count) / bursts_left--;
      add_burst(tracer, &bursts[order[i]], work[i], CF_MIN(room, MAX_BURST_TOUCHES));
    }
}

uint32_t cf_largest_modelled_bytes(const struct cf_cache *cache) {
  return MAX_MODELLED_BLOCKS << cf_block_shift(cache);
}

struct cf_trace *cf_trace_new(struct cf_arena *arena, const struct cf_profile *profile,
                              const struct cf_nesting *nestings, const struct cf_cache *cache,
                              uint32_t effort) {
  effort = CF_MIN(effort, MAX_TRACE_EFFORT);
  struct cf_trace *trace = CF_NEW(arena, struct cf_trace, 1);
  *trace = (struct cf_trace){
      .profile = profile,
      .nestings = nestings,
      .cache = *cache,
      .block_shift = cf_block_shift(cache),
      .line_shift = cf_floor_log2(cache->line_bytes),
      .bursts = CF_NEW(arena, struct cf_trace_burst, profile->burst_count),
      .tallies = CF_NEW(arena, struct cf_struct_tally, profile->struct_count),
      .longest_copy_bytes = CF_NEW(arena, uint32_t, profile->struct_count + 1),
  };
  if (!profile->burst_count)
    return trace;
  trace->timeline = cf_timeline_new(arena, effort * TOUCHES_PER_EFFORT, profile->burst_count,
                                    trace->line_shift - trace->block_shift);
  trace->touches = CF_NEW(arena, struct cf_touch, (size_t)effort * TOUCHES_PER_EFFORT);
  trace->overlaid = CF_NEW(arena, struct cf_overlaid_object, (size_t)effort * TOUCHES_PER_EFFORT);
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct tracer tracer = {
      .arena = arena,
      .scratch = &scratch,
      .trace = trace,
      .effort = effort,
      .coalescer = cf_coalescer_new(&scratch, profile, cache),
      .simulator = cf_simulator_new(&scratch, cache),
      .origins = CF_NEW(&scratch, struct cf_touch_origin, MAX_BURST_TOUCHES),
      .rest_simulator = cf_simulator_new(&scratch, cache),
      .empty_rest = {.touches = CF_NEW(&scratch, struct cf_touch, MAX_TIMED_REST_TOUCHES),
                     .origins = CF_NEW(&scratch, struct cf_touch_origin, MAX_TIMED_REST_TOUCHES),
                     .overlaid =
                         CF_NEW(&scratch, struct cf_overlaid_object, MAX_TIMED_REST_TOUCHES),
                     .capacity = MAX_TIMED_REST_TOUCHES},
      .calibration = cf_calibration_new(&scratch, profile),
      .access_shares = CF_NEW(&scratch, double, profile->burst_count),
  };
  add_bursts(&tracer);
  cf_calibrate(tracer.calibration);
  for (uint32_t i = 0; i < trace->burst_count; i++) {
    struct cf_trace_burst *burst = &trace->bursts[i];
    burst->weight = cf_calibrated_weight(tracer.calibration, i);
    double accesses = burst->weight * burst->counted_events * tracer.access_shares[i];
    trace->accesses += accesses;
    trace->longest_gap_accesses = CF_MAX(trace->longest_gap_accesses, accesses);
  }
  tally_bursts(&tracer);
  cf_arena_release(&scratch);
  return trace;
}

struct cf_trace *cf_trace_in_smaller_cache(struct cf_arena *arena, const struct cf_trace *trace,
                                           const struct cf_cache *cache) {
  struct cf_simulator simulator = cf_simulator_new(arena, cache);
  if (simulate_again(trace, &simulator, 0, NULL) <=
      trace->misses * (1 + MIN_SHARE_ADDED_BY_SMALLER_CACHE))
    return NULL;
  struct cf_trace *copy = CF_NEW(arena, struct cf_trace, 1);
  *copy = *trace;
  copy->cache = *cache;
  copy->touches = CF_NEW(arena, struct cf_touch, trace->touch_count);
  memcpy(copy->touches, trace->touches, trace->touch_count * sizeof *trace->touches);
  copy->bursts = CF_NEW(arena, struct cf_trace_burst, trace->burst_count);
  memcpy(copy->bursts, trace->bursts, trace->burst_count * sizeof *trace->bursts);
  copy->tallies = CF_NEW(arena, struct cf_struct_tally, trace->profile->struct_count);
  copy->unowned = (struct cf_struct_tally){0};
  copy->error = (struct cf_sampling_error){0};
  copy->misses = 0;
  simulate_again(trace, &simulator, 0, copy);
  tally_bursts(
      &(struct tracer){.arena = arena, .scratch = arena, .trace = copy, .simulator = simulator});
  return copy;
}
