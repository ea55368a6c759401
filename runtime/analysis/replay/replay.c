#include "analysis/replay/replay.h"

#include "analysis/cache/cache.h"
#include "analysis/replay/thresholds.h"
#include "support/numbers.h"
#include "support/resample.h"

/* Of the bursts that are replayed, scaled to the whole run. */
struct price {
  double wait_share, unused_lines;
};

struct cf_replay {
  struct cf_arena *arena;
  const struct cf_trace *trace;
  struct cf_simulator simulator;
  const double *multiples;   /* per burst: how many times it counts, or 0 if it is left out */
  double scale;              /* makes the replayed misses those of the whole trace */
  struct cf_change *changes; /* per struct: those that are kept */
  bool has_changes, leaves_bursts_out, shuffles_sets;
  struct cf_change tried;
  uint32_t *kept_misses, *tried_misses; /* per burst */
  const struct cf_waiting *waiting;
  struct price kept_price, tried_price;
  double wait_scale;
};

/* A split's cold parts lie as far apart as the objects did. Its address comes from the hot part, so
 * the first miss in each waits anew. */
static void price_cold_miss(struct cf_miss_window *window, uint32_t touch_index, uint32_t line,
                            int64_t *last_object) {
  const struct cf_trace *trace = window->latencies->trace;
  const struct cf_touch *touch = &trace->touches[touch_index];
  int64_t object = cf_block_address(trace, touch) - touch->offset_bytes;
  if (object != *last_object)
    window->slowest_ns = 0;
  *last_object = object;
  const struct cf_footprint_cost *costs = window->costs;
  window->costs = window->latencies->present_costs;
  cf_price_miss(window, touch_index, line);
  window->costs = costs;
}

/* `window` may be null. */
static uint32_t count_misses(const struct cf_replay *replay, struct cf_remap *remap, uint32_t first,
                             uint32_t end, struct cf_miss_window *window) {
  const struct cf_simulator simulator = replay->simulator;
  const struct cf_touch *touches = replay->trace->touches;
  uint32_t blocks_shift = replay->trace->line_shift - replay->trace->block_shift;
  uint32_t misses = 0;
  int64_t last_cold_object = INT64_MIN;
  for (const struct cf_touch *touch = touches + first; touch < touches + end; touch++) {
    const struct cf_new_blocks *new_blocks = cf_remap_touch(remap, touch);
    for (uint32_t i = 0; i < (new_blocks ? new_blocks->count : 1); i++) {
      uint32_t block = (uint32_t)touch->block + (new_blocks ? new_blocks->blocks[i] : 0);
      uint32_t line = (block & INT32_MAX) >> blocks_shift;
      bool missed = cf_simulator_misses(&simulator, line);
      misses += missed;
      if (!window || !missed)
        continue;
      if (new_blocks && cf_is_moved_out(new_blocks->blocks[i]))
        price_cold_miss(window, (uint32_t)(touch - touches), line, &last_cold_object);
      else
        cf_price_miss(window, (uint32_t)(touch - touches), line);
    }
  }
  return misses;
}

/* By cf_group_of, after the changes. */
static struct cf_footprint_cost *footprint_costs(struct cf_arena *arena,
                                                 const struct cf_replay *replay) {
  const struct cf_latencies *latencies = replay->waiting->latencies;
  uint32_t count = replay->trace->profile->struct_count;
  struct cf_footprint_cost *costs = CF_NEW(arena, struct cf_footprint_cost, count + 1);
  memcpy(costs, latencies->present_costs, (count + 1) * sizeof *costs);
  for (uint32_t i = 0; i < count; i++) {
    const struct cf_change *change = &replay->changes[i];
    if (!change->placements)
      change = &replay->changes[replay->trace->nestings[i].filled_by];
    if (change->footprint_share > 0)
      costs[i] = cf_footprint_cost(latencies, i, change->footprint_share);
    else if (change->stride_bytes && change->new_stride_bytes)
      costs[i] =
          cf_footprint_cost(latencies, i, (double)change->new_stride_bytes / change->stride_bytes);
  }
  return costs;
}

static void add_price(struct price *price, const struct cf_waiting *waiting, uint32_t burst,
                      double multiple, struct cf_delay delay) {
  price->wait_share += multiple * cf_wait_share(waiting, burst, delay);
  price->unused_lines += multiple * waiting->trace->bursts[burst].weight * delay.unused_lines;
}

static struct price run(struct cf_replay *replay, uint32_t *misses) {
  const struct cf_trace *trace = replay->trace;
  struct cf_arena scratch = cf_arena_scratch(replay->arena);
  struct cf_remap *remap = cf_remap_new(&scratch, trace, replay->changes);
  const struct cf_waiting *waiting = replay->waiting;
  const struct cf_footprint_cost *costs = waiting ? footprint_costs(&scratch, replay) : NULL;
  struct price price = {0};
  cf_simulator_empty(&replay->simulator);
  for (uint32_t i = 0; i < trace->burst_count; i++) {
    const struct cf_trace_burst *burst = &trace->bursts[i];
    if (replay->multiples[i] == 0)
      continue;
    cf_simulator_reserve(&replay->simulator, burst->library_lines);
    if (replay->shuffles_sets)
      cf_simulator_shuffle(&replay->simulator, &scratch, i);
    count_misses(replay, remap, burst->first, burst->first_counted, NULL);
    struct cf_miss_window window = {.latencies = waiting ? waiting->latencies : NULL,
                                    .costs = costs};
    misses[i] =
        count_misses(replay, remap, burst->first_counted, burst->end, waiting ? &window : NULL);
    if (waiting)
      add_price(&price, waiting, i, replay->multiples[i], window.sum);
  }
  cf_arena_release(&scratch);
  return price;
}

/* `multiples` is null for all bursts. */
static struct price present_price(const struct cf_waiting *waiting, const double *multiples) {
  struct price price = {0};
  for (uint32_t i = 0; waiting && i < waiting->trace->burst_count; i++)
    add_price(&price, waiting, i, multiples ? multiples[i] : 1, waiting->fits[i].present);
  return price;
}

/* Its part in the run's misses, and a little of that in the accesses, which a change could make
 * miss. */
static double importance(const struct cf_trace *trace, const struct cf_trace_burst *burst) {
  return burst->weight * (burst->misses / (trace->misses + 1) +
                          IMPORTANCE_OF_ACCESSES * burst->counted_events / (trace->accesses + 1));
}

/* Picks bursts by their importance, and returns their multiples. Most of a run's misses may lie in
 * a few bursts, which an even selection would thin out like the rest. */
static const double *pick_bursts(struct cf_arena *arena, const struct cf_trace *trace,
                                 uint32_t count) {
  double *multiples = CF_NEW(arena, double, trace->burst_count);
  for (uint32_t i = 0; i < trace->burst_count; i++)
    multiples[i] = importance(trace, &trace->bursts[i]);
  cf_resample(multiples, trace->burst_count, count);
  for (uint32_t i = 0; i < trace->burst_count; i++)
    if (multiples[i] > 0)
      multiples[i] /= importance(trace, &trace->bursts[i]);
  return multiples;
}

/* The caller has yet to set the kept misses. */
static struct cf_replay *new_replay(struct cf_arena *arena, const struct cf_trace *trace,
                                    const struct cf_waiting *waiting, uint32_t trial_count,
                                    uint64_t max_touches) {
  struct cf_replay *replay = CF_NEW(arena, struct cf_replay, 1);
  uint64_t bursts_per_pick = (uint64_t)trace->touch_count * trial_count / max_touches + 1;
  uint32_t picked_count =
      CF_MAX((uint32_t)(trace->burst_count / bursts_per_pick), MIN_REPLAYED_BURSTS);
  *replay = (struct cf_replay){
      .arena = arena,
      .trace = trace,
      .waiting = waiting,
      .simulator = cf_simulator_new(arena, &trace->cache),
      .multiples = pick_bursts(arena, trace, picked_count),
      .leaves_bursts_out = picked_count < trace->burst_count,
      .changes = CF_NEW(arena, struct cf_change, trace->profile->struct_count),
      .kept_misses = CF_NEW(arena, uint32_t, trace->burst_count),
      .tried_misses = CF_NEW(arena, uint32_t, trace->burst_count),
  };
  replay->kept_price = present_price(waiting, replay->multiples);
  double wait_share = replay->kept_price.wait_share;
  replay->wait_scale = wait_share > 0 ? present_price(waiting, NULL).wait_share / wait_share : 1;
  double misses = 0;
  for (uint32_t i = 0; i < trace->burst_count; i++)
    misses += trace->bursts[i].misses * trace->bursts[i].weight * replay->multiples[i];
  replay->scale = misses > 0 ? trace->misses / misses : 1;
  return replay;
}

struct cf_replay *cf_replay_new(struct cf_arena *arena, const struct cf_trace *trace,
                                const struct cf_waiting *waiting, uint32_t trial_count,
                                uint64_t max_touches) {
  return cf_replay_on_top(arena, trace, waiting, NULL, trial_count, max_touches);
}

struct cf_replay *cf_replay_on_top(struct cf_arena *arena, const struct cf_trace *trace,
                                   const struct cf_waiting *waiting,
                                   const struct cf_replay *earlier, uint32_t trial_count,
                                   uint64_t max_touches) {
  struct cf_replay *replay = new_replay(arena, trace, waiting, trial_count, max_touches);
  bool has_changes = earlier && earlier->has_changes;
  if (has_changes)
    memcpy(replay->changes, earlier->changes,
           trace->profile->struct_count * sizeof *replay->changes);
  if (replay->leaves_bursts_out || has_changes)
    replay->kept_price = run(replay, replay->kept_misses);
  else
    for (uint32_t i = 0; i < trace->burst_count; i++)
      replay->kept_misses[i] = trace->bursts[i].misses;
  return replay;
}

struct cf_replay *cf_replay_with_shuffled_sets(struct cf_arena *arena, const struct cf_trace *trace,
                                               uint32_t trial_count, uint64_t max_touches) {
  struct cf_replay *replay = new_replay(arena, trace, NULL, trial_count, max_touches);
  replay->shuffles_sets = true;
  run(replay, replay->kept_misses);
  return replay;
}

struct cf_saving cf_replay_last_saving(const struct cf_replay *replay) {
  int64_t sampled = 0;
  double sum = 0;
  double losses = 0;
  double squares = 0;
  for (uint32_t i = 0; i < replay->trace->burst_count; i++) {
    int64_t saved = (int64_t)replay->kept_misses[i] - replay->tried_misses[i];
    double scaled = (double)saved * replay->trace->bursts[i].weight * replay->multiples[i];
    sampled += saved;
    sum += scaled;
    losses -= CF_MIN(scaled, 0);
    squares += scaled * scaled;
  }
  bool is_widespread = sampled >= MIN_SAMPLED_SAVING_MISSES &&
                       sum * sum > MIN_STANDARD_ERRORS * MIN_STANDARD_ERRORS * squares;
  bool is_large = sampled >= LARGE_SAMPLED_SAVING_MISSES && sum > LARGE_SAVING_PER_LOSS * losses;
  return (struct cf_saving){
      sum * replay->scale, losses * replay->scale, sum > 0 && (is_widespread || is_large),
      (replay->kept_price.wait_share - replay->tried_price.wait_share) * replay->wait_scale,
      (replay->tried_price.unused_lines - replay->kept_price.unused_lines) * replay->scale};
}

struct cf_saving cf_replay_try(struct cf_replay *replay, const struct cf_change *change) {
  replay->tried = *change;
  struct cf_change kept = replay->changes[change->struct_index];
  replay->changes[change->struct_index] = *change;
  replay->tried_price = run(replay, replay->tried_misses);
  replay->changes[change->struct_index] = kept;
  return cf_replay_last_saving(replay);
}

void cf_replay_keep(struct cf_replay *replay) {
  replay->has_changes = true;
  replay->changes[replay->tried.struct_index] = replay->tried;
  replay->kept_price = replay->tried_price;
  memcpy(replay->kept_misses, replay->tried_misses,
         replay->trace->burst_count * sizeof *replay->kept_misses);
}

void cf_replay_adopt(struct cf_replay *replay, const struct cf_change *change) {
  if (replay->tried.placements != change->placements)
    cf_replay_try(replay, change);
  cf_replay_keep(replay);
}
