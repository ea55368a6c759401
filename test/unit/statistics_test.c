#include "cachefrag/statistics/pairs.h"
#include "support/numbers.h"

#include "unit.h"

#include <math.h>

enum { MIB = 1024 * 1024 };

static struct cf_arena arena;

/* A machine whose speed wanders, which sometimes holds a run up, and on which the second run of a
 * pair may find the caches warm. */
struct machine {
  uint64_t random_state;
  double speedup, memory_saving; /* the truth */
  double noise, warm_gain;
  uint32_t pairs_in_time; /* 0 for no limit */
  double log_drift;
  uint32_t run_count, old_first_count;
};

static double uniform(struct machine *machine) {
  return (double)(cf_random(&machine->random_state) >> 11) * 0x1p-53;
}

static bool run(void *context, enum cf_side side, uint32_t pair, struct cf_sample *sample) {
  struct machine *machine = context;
  if (machine->pairs_in_time && pair == machine->pairs_in_time)
    return false;
  bool is_first = machine->run_count++ % 2 == 0;
  machine->old_first_count += is_first && side == CF_OLD_SIDE;
  machine->log_drift += machine->noise * (uniform(machine) - 0.45);
  sample->seconds = exp(machine->log_drift) * (1 - machine->noise * log(1 - uniform(machine)));
  if (uniform(machine) < machine->noise)
    sample->seconds *= 3;
  if (!is_first)
    sample->seconds *= 1 - machine->warm_gain;
  sample->peak_bytes = 100.0 * MIB + 4096 * floor(20 * uniform(machine));
  if (side == CF_NEW_SIDE) {
    sample->seconds /= machine->speedup;
    sample->peak_bytes *= 1 - machine->memory_saving;
  }
  return true;
}

static struct cf_series *new_series(struct machine *machine, uint64_t seed) {
  cf_arena_release(&arena);
  machine->random_state = cf_mix(seed);
  struct cf_series *series = CF_NEW(&arena, struct cf_series, 1);
  series->run = run;
  series->context = machine;
  series->random_state = seed;
  series->max_pairs = 80;
  series->gain.speed_allowance = CF_LEAST_ALLOWANCE;
  return series;
}

static struct cf_measured_gain measure(struct machine machine, uint64_t seed,
                                       const struct cf_tolerance *tolerance) {
  struct cf_series *series = new_series(&machine, seed);
  series->tolerance = tolerance;
  cf_run_pairs(&arena, series);
  return series->gain;
}

static uint32_t verdicts_of_100(struct machine machine, enum cf_gain_verdict verdict) {
  uint32_t count = 0;
  for (uint64_t seed = 0; seed < 100; seed++) {
    struct cf_measured_gain gain = measure(machine, seed, NULL);
    count += cf_speed_verdict(&gain) == verdict;
  }
  return count;
}

static uint32_t kept_of_50(struct machine machine, struct cf_tolerance tolerance) {
  uint32_t count = 0;
  for (uint64_t seed = 0; seed < 50; seed++) {
    struct cf_measured_gain gain = measure(machine, seed, &tolerance);
    assert_int_not_equal(cf_decide(&gain, tolerance), CF_UNDECIDED);
    count += cf_decide(&gain, tolerance) == CF_KEEP;
  }
  return count;
}

/* The tables of the signed-rank test put the 95% bounds for 10 pairs at the ninth mean from each
 * end. The means of 1 to 10, two at a time, begin 1, 1.5, 2, 2, 2.5, 2.5, 3, 3, 3, 3.5. */
TEST(the_interval_is_that_of_the_tables) {
  double before[10];
  double after[10];
  for (int i = 0; i < 10; i++) {
    before[i] = 2 * exp(i + 1);
    after[i] = 2;
  }
  struct cf_interval interval = cf_ratio_interval(&arena, before, after, 10, 0.05);
  assert_float_equal(log(interval.estimate), 5.5, 1e-6);
  assert_float_equal(log(interval.low), 3, 1e-6);
  assert_float_equal(log(interval.high), 8, 1e-6);
  assert_float_equal(log(cf_ratio_interval(&arena, before, after, 10, 0.048).low), 3, 1e-6);
  assert_float_equal(log(cf_ratio_interval(&arena, before, after, 10, 0.02).low), 2.5, 1e-6);
  assert_true(cf_is_bounded(cf_ratio_interval(&arena, before, after, 6, 0.05)));
  assert_false(cf_is_bounded(cf_ratio_interval(&arena, before, after, 5, 0.05)));
}

TEST(the_looks_share_five_percent) {
  static const uint32_t looks[] = {CF_LOOK_PAIRS};
  size_t look_count = CF_LENGTH(looks);
  assert_float_equal((double)look_count * CF_LOOK_MISS_CHANCE + CF_LAST_LOOK_MISS_CHANCE, 0.05,
                     1e-6);
}

TEST(quartiles_leave_out_what_was_not_counted) {
  struct cf_quartiles values = cf_quartiles_of(&arena, (double[]){9, NAN, 1, 5, 3, 7}, 6);
  assert_true(values.lower == 3 && values.median == 5 && values.upper == 7);
  assert_true(isnan(cf_quartiles_of(&arena, (double[]){NAN}, 1).median));
}

TEST(equal_programs_seldom_differ_even_with_no_allowance) {
  uint32_t claims = 0;
  for (uint64_t seed = 0; seed < 400; seed++) {
    struct machine machine = {.speedup = 1, .noise = 0.1, .warm_gain = 0.2};
    struct cf_series *series = new_series(&machine, seed);
    series->gain.speed_allowance = 0;
    cf_run_pairs(&arena, series);
    claims += series->gain.speed.low > 1 || series->gain.speed.high < 1;
  }
  assert_in_range(claims, 1, 20);
}

TEST(the_interval_holds_the_truth_wherever_the_series_stops) {
  uint32_t misses = 0;
  for (uint32_t seed = 0; seed < 400; seed++) {
    struct machine machine = {.speedup = 1.06, .noise = 0.05, .pairs_in_time = 7 + seed % 50};
    struct cf_interval speed = measure(machine, seed, NULL).speed;
    misses += speed.low > 1.06 || speed.high < 1.06;
  }
  assert_in_range(misses, 1, 20);
}

TEST(ten_percent_is_found_either_way) {
  assert_in_range(verdicts_of_100((struct machine){.speedup = 1.1, .noise = 0.05}, CF_BETTER), 95,
                  100);
  assert_in_range(verdicts_of_100((struct machine){.speedup = 0.9, .noise = 0.05}, CF_WORSE), 95,
                  100);
}

TEST(no_change_needs_a_quiet_machine) {
  assert_in_range(verdicts_of_100((struct machine){.speedup = 1, .noise = 0.01}, CF_NO_CHANGE), 95,
                  100);
  assert_in_range(verdicts_of_100((struct machine){.speedup = 1, .noise = 0.3}, CF_TOO_NOISY), 95,
                  100);
}

TEST(a_gain_within_the_allowance_is_no_change) {
  assert_int_equal(verdicts_of_100((struct machine){.speedup = 1.007, .noise = 1e-4}, CF_NO_CHANGE),
                   100);
}

TEST(a_clear_gain_stops_at_the_first_look_that_is_allowed) {
  struct machine machine = {.speedup = 2, .noise = 1e-3};
  assert_int_equal(measure(machine, 1, NULL).pair_count, CF_FIRST_LOOK_PAIRS);
  struct cf_series *series = new_series(&machine, 1);
  series->min_pairs = 20;
  cf_run_pairs(&arena, series);
  assert_int_equal(series->gain.pair_count, 21);
}

TEST(six_pairs_tell_nothing_and_seven_can) {
  struct cf_measured_gain gain =
      measure((struct machine){.speedup = 2, .pairs_in_time = 6}, 1, NULL);
  assert_int_equal(cf_speed_verdict(&gain), CF_TOO_NOISY);
  gain = measure((struct machine){.speedup = 2, .pairs_in_time = 7}, 1, NULL);
  assert_int_equal(cf_speed_verdict(&gain), CF_BETTER);
}

TEST(either_side_goes_first_about_as_often) {
  struct machine machine = {.speedup = 1};
  struct cf_series *series = new_series(&machine, 1);
  series->min_pairs = series->max_pairs = 2 * CF_MAX_PAIRS;
  cf_run_pairs(&arena, series);
  assert_int_equal(machine.run_count, 2 * CF_MAX_PAIRS);
  assert_in_range(machine.old_first_count, 170, 230);
}

TEST(a_change_is_kept_for_either_gain_unless_it_loses_the_other) {
  static const struct {
    double speedup, memory_saving;
    struct cf_tolerance tolerance;
    uint32_t kept;
  } cases[] = {
      {1.1, 0, {0, 0}, 50},   {1, 0.2, {0, 0}, 50},       {1, 0, {0, 0}, 0},
      {1, 0.01, {0, 0}, 0},   {0.95, 0.2, {0, 0}, 0},     {0.95, 0.2, {0.1, 0}, 50},
      {1.5, -0.1, {0, 0}, 0}, {1.5, -0.1, {0, 0.15}, 50}, {0.95, 0, {0.1, 0.1}, 0},
  };
  for (size_t i = 0; i < CF_LENGTH(cases); i++) {
    struct machine machine = {
        .speedup = cases[i].speedup, .memory_saving = cases[i].memory_saving, .noise = 0.02};
    assert_int_equal(kept_of_50(machine, cases[i].tolerance), cases[i].kept);
  }
}

TEST(through_much_noise_only_a_change_that_leans_to_a_gain_is_timed_on) {
  struct cf_measured_gain gain = {.speed = {1.005, 0.95, 1.06},
                                  .memory = {1, 1, 1},
                                  .speed_allowance = 0.01,
                                  .memory_allowance = 0.02,
                                  .pair_count = 21};
  assert_int_equal(cf_decide(&gain, (struct cf_tolerance){0}), CF_UNDECIDED);
  gain.pair_count = 32;
  assert_int_equal(cf_decide(&gain, (struct cf_tolerance){0}), CF_DROP);
  gain.speed.estimate = 1.02;
  assert_int_equal(cf_decide(&gain, (struct cf_tolerance){0}), CF_UNDECIDED);
  assert_int_equal(
      kept_of_50((struct machine){.speedup = 1.15, .noise = 0.1}, (struct cf_tolerance){0}), 50);
}

TEST(the_allowance_is_the_most_that_moving_the_code_did) {
  struct cf_interval moved[] = {{1.002, 1, 1.004}, {1.03, 1.02, 1.04}, {1 / 1.05, 0.94, 0.96}};
  assert_float_equal(cf_placement_allowance(moved, 0), CF_ASSUMED_ALLOWANCE, 1e-6);
  assert_float_equal(cf_placement_allowance(moved, 1), CF_LEAST_ALLOWANCE, 1e-6);
  assert_float_equal(cf_placement_allowance(moved, 2), 0.03, 1e-6);
  assert_float_equal(cf_placement_allowance(moved, 3), 0.05, 1e-6);
}

static enum cf_decision decide_again_with_allowance(double speedup, double allowance) {
  struct machine machine = {.speedup = speedup, .noise = 0.02};
  struct cf_series *series = new_series(&machine, 1);
  series->tolerance = &(struct cf_tolerance){0};
  cf_run_pairs(&arena, series);
  assert_true(cf_placement_could_explain(&series->gain));
  series->gain.speed_allowance = allowance;
  cf_run_pairs(&arena, series);
  return cf_decide(&series->gain, *series->tolerance);
}

TEST(a_gain_counts_only_beyond_what_moving_the_code_did) {
  assert_int_equal(decide_again_with_allowance(1.04, 0.05), CF_DROP);
  assert_int_equal(decide_again_with_allowance(1.08, 0.05), CF_KEEP);
}

TEST(a_large_gain_or_saved_memory_is_not_put_down_to_moved_code) {
  struct cf_measured_gain gain = measure((struct machine){.speedup = 1.3}, 1, NULL);
  assert_false(cf_placement_could_explain(&gain));
  gain = measure((struct machine){.speedup = 1.04, .memory_saving = 0.2}, 1, NULL);
  assert_false(cf_placement_could_explain(&gain));
}

TEST(a_large_allowance_excuses_no_loss) {
  struct cf_measured_gain gain =
      measure((struct machine){.speedup = 0.95, .memory_saving = 0.2}, 1, NULL);
  gain.speed_allowance = 0.1;
  assert_int_equal(cf_decide(&gain, (struct cf_tolerance){0}), CF_DROP);
}

TEST(a_second_timing_speaks_against_a_change_by_a_loss_or_by_no_sign_of_gain) {
  struct cf_measured_gain gain = {.speed = {1.05, 0.99, 1.11},
                                  .memory = {1, 1, 1},
                                  .speed_allowance = 0.01,
                                  .memory_allowance = 0.02,
                                  .is_last_look = true};
  assert_false(cf_speaks_against(&gain, (struct cf_tolerance){0}));
  gain.speed = (struct cf_interval){1.005, 0.95, 1.06};
  assert_true(cf_speaks_against(&gain, (struct cf_tolerance){0}));
  gain.memory = (struct cf_interval){1.2, 1.19, 1.21};
  assert_false(cf_speaks_against(&gain, (struct cf_tolerance){0}));
  gain.speed = (struct cf_interval){0.96, 0.91, 1.02};
  assert_true(cf_speaks_against(&gain, (struct cf_tolerance){0}));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_interval_is_that_of_the_tables),
      cmocka_unit_test(the_looks_share_five_percent),
      cmocka_unit_test(quartiles_leave_out_what_was_not_counted),
      cmocka_unit_test(equal_programs_seldom_differ_even_with_no_allowance),
      cmocka_unit_test(the_interval_holds_the_truth_wherever_the_series_stops),
      cmocka_unit_test(ten_percent_is_found_either_way),
      cmocka_unit_test(no_change_needs_a_quiet_machine),
      cmocka_unit_test(a_gain_within_the_allowance_is_no_change),
      cmocka_unit_test(a_clear_gain_stops_at_the_first_look_that_is_allowed),
      cmocka_unit_test(six_pairs_tell_nothing_and_seven_can),
      cmocka_unit_test(either_side_goes_first_about_as_often),
      cmocka_unit_test(a_change_is_kept_for_either_gain_unless_it_loses_the_other),
      cmocka_unit_test(through_much_noise_only_a_change_that_leans_to_a_gain_is_timed_on),
      cmocka_unit_test(the_allowance_is_the_most_that_moving_the_code_did),
      cmocka_unit_test(a_gain_counts_only_beyond_what_moving_the_code_did),
      cmocka_unit_test(a_large_gain_or_saved_memory_is_not_put_down_to_moved_code),
      cmocka_unit_test(a_large_allowance_excuses_no_loss),
      cmocka_unit_test(a_second_timing_speaks_against_a_change_by_a_loss_or_by_no_sign_of_gain),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
