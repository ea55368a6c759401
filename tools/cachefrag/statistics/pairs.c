#include "cachefrag/statistics/pairs.h"

#include "support/numbers.h"

#include <math.h>

static bool is_time_to_look(uint32_t pair_count) {
  static const uint32_t looks[] = {CF_LOOK_PAIRS};
  for (size_t i = 0; i < CF_LENGTH(looks); i++)
    if (looks[i] == pair_count)
      return true;
  return false;
}

static void look(struct cf_arena *arena, struct cf_series *series) {
  struct cf_measured_gain *gain = &series->gain;
  double miss_chance = gain->is_last_look ? CF_LAST_LOOK_MISS_CHANCE : CF_LOOK_MISS_CHANCE;
  gain->speed = cf_ratio_interval(arena, series->seconds[CF_OLD_SIDE], series->seconds[CF_NEW_SIDE],
                                  gain->pair_count, miss_chance);
  gain->memory = cf_ratio_interval(arena, series->peak_bytes[CF_OLD_SIDE],
                                   series->peak_bytes[CF_NEW_SIDE], gain->pair_count, miss_chance);
  double old_bytes =
      cf_quartiles_of(arena, series->peak_bytes[CF_OLD_SIDE], gain->pair_count).median;
  gain->memory_allowance = fmax(CF_MEMORY_ALLOWANCE, CF_MEMORY_ALLOWANCE_BYTES / old_bytes);
}

static bool is_over(const struct cf_series *series) {
  const struct cf_measured_gain *gain = &series->gain;
  if (gain->is_last_look)
    return true;
  if (gain->pair_count < series->min_pairs || !is_time_to_look(gain->pair_count))
    return false;
  return series->tolerance ? cf_decide(gain, *series->tolerance) != CF_UNDECIDED
                           : cf_speed_verdict(gain) != CF_TOO_NOISY;
}

static bool run_pair(struct cf_series *series) {
  uint32_t pair = series->gain.pair_count;
  uint32_t first = cf_random_below(&series->random_state, CF_SIDE_COUNT);
  for (uint32_t turn = 0; turn < CF_SIDE_COUNT; turn++) {
    enum cf_side side = turn == first ? CF_OLD_SIDE : CF_NEW_SIDE;
    struct cf_sample sample;
    if (!series->run(series->context, side, pair, &sample))
      return false;
    series->seconds[side][pair] = sample.seconds;
    series->peak_bytes[side][pair] = sample.peak_bytes;
  }
  series->gain.pair_count++;
  return true;
}

void cf_run_pairs(struct cf_arena *arena, struct cf_series *series) {
  struct cf_measured_gain *gain = &series->gain;
  uint32_t max_pairs = CF_MIN(series->max_pairs, CF_MAX_PAIRS);
  while (!is_over(series)) {
    gain->is_last_look = !run_pair(series) || gain->pair_count >= max_pairs;
    if (gain->is_last_look || is_time_to_look(gain->pair_count))
      look(arena, series);
  }
}
