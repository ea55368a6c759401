/* From samples to figures for the whole run, on made-up workloads whose figures are known. */
#include "analysis/analysis.h"

#include "analysis/trace/stride.h"
#include "profile/census.h"
#include "support/numbers.h"
#include "unit.h"
#include "workload.h"

enum { BURST_LOADS = 6000, BURSTS = 40, SHORT_PHASE_START = 20 };

static uint32_t add_line_sized(struct workload *workload) {
  return ADD_STRUCT(workload, SCALAR(8), CHARS(56));
}

/* Says how often the source used the struct, on the line that loads its first member. */
static void set_count(struct workload *workload, uint32_t struct_index, double bursts) {
  struct cf_struct *record = &workload->profile.structs[struct_index];
  CF_APPEND(&workload->arena, record->lines, record->line_count,
            (struct cf_line_count){{"made.c", "run", 1},
                                   (uint64_t)(bursts * BURST_LOADS * WORKLOAD_SCALE)});
}

/* One struct hits throughout, apart from a phase in which another always misses. Returns how many
 * bursts' worth of misses that one is given. */
static double missing_bursts(struct workload *workload, uint32_t sampled_bursts,
                             double counted_bursts) {
  uint32_t steady = add_line_sized(workload);
  uint32_t passing = add_line_sized(workload);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++)
    if (i / BURST_LOADS - SHORT_PHASE_START < sampled_bursts)
      load_member(workload, passing, element(workload, passing, i), 0);
    else
      load_member(workload, steady, element(workload, steady, 0), 0);
  set_count(workload, passing, counted_bursts);
  const struct cf_analysis *analysis = analyse(workload, NULL);
  assert_near(analysis->accesses, BURSTS * BURST_LOADS * WORKLOAD_SCALE);
  return (double)analysis_of(analysis, passing)->misses / BURST_LOADS / WORKLOAD_SCALE;
}

WORKLOAD_TEST(a_phase_that_was_sampled_too_often_is_scaled_down) {
  assert_near(missing_bursts(workload, 1, 0.3), 0.3);
}

WORKLOAD_TEST(a_phase_that_was_sampled_too_seldom_is_scaled_up) {
  assert_near(missing_bursts(workload, 1, 2), 2);
}

WORKLOAD_TEST(the_counts_of_runs_without_samples_scale_nothing) {
  workload->unit = (struct cf_unit){.use_count = 2, .unsampled_use_count = 1};
  assert_near(missing_bursts(workload, 1, 2), 1);
}

/* A struct whose loads all miss, and of which `sampled_bursts` meet only the last few. */
static uint64_t possible_misses(struct workload *workload, uint32_t sampled_bursts,
                                double counted_bursts) {
  enum { MET_LOADS = 100 };
  uint32_t steady = add_line_sized(workload);
  uint32_t passing = add_line_sized(workload);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++)
    if (i / BURST_LOADS < sampled_bursts && i % BURST_LOADS >= BURST_LOADS - MET_LOADS)
      load_member(workload, passing, element(workload, passing, i), 0);
    else
      load_member(workload, steady, element(workload, steady, 0), 0);
  workload->profile.structs[passing].fields[0].counts[CF_USE_LOAD] =
      (uint64_t)(counted_bursts * BURST_LOADS * WORKLOAD_SCALE);
  return analysis_of(analyse(workload, NULL), passing)->possible_misses;
}

WORKLOAD_TEST(a_phase_whose_edge_alone_was_met_may_miss_throughout) {
  assert_near(possible_misses(workload, 1, 3), 3 * BURST_LOADS * WORKLOAD_SCALE);
}

WORKLOAD_TEST(a_struct_that_many_bursts_met_hides_no_misses) {
  assert_int_equal(possible_misses(workload, 10, 3), 0);
}

WORKLOAD_TEST(nor_does_one_whose_uses_could_not_all_lie_between_bursts) {
  assert_int_equal(possible_misses(workload, 0, 10), 0);
}

WORKLOAD_TEST(a_burst_across_two_phases_gives_neither_far_more_than_its_count) {
  uint32_t steady = add_line_sized(workload);
  uint32_t brief = add_line_sized(workload);
  uint32_t lasting = add_line_sized(workload);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++)
    if (i / BURST_LOADS != SHORT_PHASE_START)
      load_member(workload, steady, element(workload, steady, 0), 0);
    else if (i % 2)
      load_member(workload, brief, element(workload, brief, i), 0);
    else
      load_member(workload, lasting, element(workload, lasting, 0), 0);
  set_count(workload, brief, 0.125);
  set_count(workload, lasting, 1);
  assert_in_range(analysis_of(analyse(workload, NULL), brief)->misses,
                  0.125 * BURST_LOADS * WORKLOAD_SCALE, 0.16 * BURST_LOADS * WORKLOAD_SCALE);
}

WORKLOAD_TEST(all_the_bursts_are_read_where_the_run_asked_for_more) {
  enum { MANY_BURSTS = 400, BRIEF_STRUCTS = 10 };
  for (uint32_t i = 0; i <= BRIEF_STRUCTS; i++)
    add_line_sized(workload);
  for (uint32_t i = 0; i < MANY_BURSTS * BURST_LOADS; i++) {
    uint32_t index = CF_MIN(i / BURST_LOADS, BRIEF_STRUCTS);
    load_member(workload, index, element(workload, index, i), 0);
  }
  /* A damaged profile cannot ask for more than the limit. */
  workload->process.precision = UINT32_MAX;
  const struct cf_analysis *analysis = analyse(workload, NULL);
  for (uint32_t i = 0; i < BRIEF_STRUCTS; i++)
    assert_near(analysis_of(analysis, i)->misses, BURST_LOADS * WORKLOAD_SCALE);
}

WORKLOAD_TEST(accesses_that_the_optimiser_removed_add_no_misses) {
  assert_near(missing_bursts(workload, 16, 32), 16);
}

WORKLOAD_TEST(a_library_misses_on_the_plain_memory_that_it_is_handed) {
  for (uint64_t i = 0; i < BURSTS * BURST_LOADS; i++)
    add_event(workload, make_event(workload, CF_SITE_ARGUMENT, CF_NONE, 0, 64 * i + 56, 0));
  assert_near(analyse(workload, NULL)->unowned_misses, BURSTS * BURST_LOADS * WORKLOAD_SCALE);
}

/* Of a loop over data that nearly fills the cache, and that calls this many library functions. */
static uint64_t misses_beside_library(struct workload *workload, uint32_t function_count) {
  enum { LINES = 448 };
  uint32_t index = add_line_sized(workload);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++) {
    load_member(workload, index, element(workload, index, i % LINES), 0);
    if (i % LINES >= function_count)
      continue;
    struct cf_event call = make_event(workload, CF_SITE_ARGUMENT, CF_NONE, i % LINES, 0, 0);
    workload->profile.sites[call.site].variable = &"abcdefghijklmnopqrstuvwxyz"[i % LINES];
    add_event(workload, call);
  }
  return analyse(workload, NULL)->misses;
}

WORKLOAD_TEST(one_library_function_leaves_the_cache_to_the_program) {
  assert_int_equal(misses_beside_library(workload, 1), 0);
}

WORKLOAD_TEST(many_take_room_from_it) {
  assert_near(misses_beside_library(workload, 20), BURSTS * BURST_LOADS * WORKLOAD_SCALE);
}

WORKLOAD_TEST(hot_lines_do_not_hide_a_large_working_set) {
  enum { WARM_LINES = 40000, COLD_LINES = 1000000 };
  static const struct cf_census census = {0};
  workload->profile.census = &census;
  uint32_t warm = add_line_sized(workload);
  uint32_t cold = add_line_sized(workload);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS / 2; i++) {
    uint32_t warm_index = cf_random_below(&workload->random, WARM_LINES);
    uint32_t cold_index = cf_random_below(&workload->random, COLD_LINES);
    load_member(workload, warm, element(workload, warm, warm_index), 0);
    load_member(workload, cold, element(workload, cold, cold_index), 0);
  }
  assert_in_range(analyse(workload, NULL)->memory.working_set.whole.bytes / 64,
                  0.85 * (WARM_LINES + COLD_LINES), 1.15 * (WARM_LINES + COLD_LINES));
}

WORKLOAD_TEST(a_repeated_sweep_does_not_hide_a_longer_one) {
  enum { LOADS = BURSTS * BURST_LOADS / 2, SKIPPED_LINES = 20000 };
  static const struct cf_census census = {0};
  workload->profile.census = &census;
  uint32_t repeated = add_line_sized(workload);
  uint32_t swept = add_line_sized(workload);
  for (uint32_t i = 0; i < LOADS; i++) {
    uint32_t burst = 2 * i / BURST_LOADS;
    load_member(workload, repeated, element(workload, repeated, i % (LOADS / 2)), 0);
    load_member(workload, swept, element(workload, swept, i + burst * SKIPPED_LINES), 0);
  }
  const struct cf_analysis *analysis = analyse(workload, NULL);
  uint64_t swept_bytes = analysis_of(analysis, swept)->working_set.whole.bytes;
  assert_in_range(swept_bytes / 64, BURSTS * SKIPPED_LINES / 2, BURSTS * SKIPPED_LINES * 2);
  assert_true(analysis->memory.working_set.whole.bytes >= swept_bytes);
}

WORKLOAD_TEST(the_quarters_of_a_run_hold_equal_work) {
  enum { EARLY_BURSTS = 25, EARLY_LINES = 100, LATE_LINES = 1000 };
  static const struct cf_census census = {0};
  workload->profile.census = &census;
  uint32_t used = add_line_sized(workload);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++) {
    uint32_t line_count = i / BURST_LOADS < EARLY_BURSTS ? EARLY_LINES : LATE_LINES;
    load_member(workload, used, element(workload, used, i % line_count), 0);
  }
  for (uint32_t i = EARLY_BURSTS; i < workload->profile.burst_count; i++)
    workload->profile.bursts[i].header.represented_work *= 5;
  const struct cf_working_set *set = &analyse(workload, NULL)->memory.working_set;
  assert_in_range(set->quarters[0].bytes / 64, 0.7 * EARLY_LINES, 1.3 * EARLY_LINES);
  assert_in_range(set->quarters[1].bytes / 64, 0.7 * LATE_LINES, 1.3 * LATE_LINES);
}

enum { SWEPT_LINES = 40000 };

/* Of an array of which every so many bursts meet a random stretch. */
static struct cf_working_set swept_set(struct workload *workload, uint32_t bursts_apart) {
  enum { STRETCH_LINES = 1000 };
  static const struct cf_census census = {0};
  workload->profile.census = &census;
  uint32_t steady = add_line_sized(workload);
  uint32_t swept = add_line_sized(workload);
  for (uint32_t burst = 0; burst < BURSTS; burst++) {
    uint32_t first = cf_random_below(&workload->random, SWEPT_LINES - STRETCH_LINES);
    for (uint32_t i = 0; i < BURST_LOADS; i++)
      if (burst % bursts_apart == 0 && i < STRETCH_LINES)
        load_member(workload, swept, element(workload, swept, first + i), 0);
      else
        load_member(workload, steady, element(workload, steady, 0), 0);
  }
  return analysis_of(analyse(workload, NULL), swept)->working_set;
}

WORKLOAD_TEST(a_seldom_met_sweep_is_no_larger_than_its_span) {
  struct cf_working_set set = swept_set(workload, 8);
  assert_false(set.whole.is_lower_bound);
  assert_in_range(set.whole.bytes / 64, SWEPT_LINES / 2, SWEPT_LINES * 3 / 2);
}

WORKLOAD_TEST(two_bursts_give_only_lower_bounds) {
  struct cf_working_set set = swept_set(workload, BURSTS / 2);
  assert_true(set.whole.is_lower_bound);
  for (int i = 0; i < CF_RUN_QUARTERS; i++)
    assert_true(set.quarters[i].is_lower_bound);
}

WORKLOAD_TEST(a_struct_of_one_long_phase_is_absent_from_the_other_quarters) {
  static const struct cf_census census = {0};
  workload->profile.census = &census;
  uint32_t early = add_line_sized(workload);
  uint32_t late = add_line_sized(workload);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++) {
    uint32_t used = i / BURST_LOADS < BURSTS / CF_RUN_QUARTERS ? early : late;
    load_member(workload, used, element(workload, used, i % 1000), 0);
  }
  struct cf_footprint_estimate last =
      analysis_of(analyse(workload, NULL), early)->working_set.quarters[CF_RUN_QUARTERS - 1];
  assert_true(last.bytes == 0 && !last.is_lower_bound);
}

WORKLOAD_TEST(an_embedded_struct_has_the_lines_that_its_holder_fetches) {
  enum { OBJECTS = 5000 };
  static const struct cf_census census = {0};
  workload->profile.census = &census;
  uint32_t inner = add_line_sized(workload);
  uint32_t outer = ADD_STRUCT(workload, embedded(workload, inner, 1), CHARS(64));
  load_member(workload, inner, element(workload, outer, 0), 0);
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++)
    load_member(workload, outer, element(workload, outer, i % OBJECTS), 0);
  assert_in_range(analysis_of(analyse(workload, NULL), inner)->working_set.whole.bytes / 64,
                  0.85 * OBJECTS, 1.15 * OBJECTS);
}

WORKLOAD_TEST(a_long_fill_is_part_of_the_working_set) {
  enum { FILLED_BYTES = 4 << 20 };
  static const struct cf_census census = {0};
  workload->profile.census = &census;
  uint32_t filled = add_line_sized(workload);
  uint64_t start = element(workload, filled, 0);
  add_event(workload, make_event(workload, CF_SITE_STORE, filled, 0, start, FILLED_BYTES));
  for (uint32_t i = 0; i < BURSTS * BURST_LOADS; i++)
    load_member(workload, filled, start, 0);
  workload->profile.structs[filled].whole_stores = 1;
  const struct cf_struct_analysis *entry = analysis_of(analyse(workload, NULL), filled);
  assert_true(entry->may_have_long_copies && entry->working_set.whole.is_lower_bound);
  assert_int_equal(entry->working_set.whole.bytes, FILLED_BYTES);
}

/* Of a 32-byte struct whose objects lie this far apart. `block_count` is the census's. */
static uint32_t stride_of(struct workload *workload, uint64_t step_bytes, uint64_t block_count) {
  uint32_t index = ADD_STRUCT(workload, SCALAR(8), CHARS(24));
  for (uint32_t i = 0; i < 8 * BURST_LOADS; i++)
    load_member(workload, index, element(workload, index, 0) + i * step_bytes, 0);
  struct cf_heap_use use = {block_count, block_count, 32 * block_count, 48 * block_count, 0};
  struct cf_allocation_site site = {.kind = CF_ALLOCATED_BY_MALLOC, .use = use};
  struct cf_struct_census of_struct = {.peak = use, .sites = &site, .site_count = 1};
  struct cf_census census = {.allocator = CF_ALLOCATOR_GLIBC};
  struct cf_profile *profile = &workload->profile;
  struct cf_cache cache = analyse(workload, NULL)->cache;
  profile->census = block_count ? &census : NULL;
  profile->structs[index].census = block_count ? &of_struct : NULL;
  const struct cf_nesting *nestings = cf_nesting_new(&workload->arena, profile);
  uint32_t stride_bytes =
      cf_regular_stride(cf_trace_new(&workload->arena, profile, nestings, &cache, 1), index);
  cf_arena_release(&workload->arena);
  *workload = (struct workload){0};
  return stride_bytes;
}

WORKLOAD_TEST(the_census_says_how_objects_are_spaced) {
  assert_int_equal(stride_of(workload, 48, 50000), 48);
  /* Other blocks lie between these, so they are no array. */
  assert_int_equal(stride_of(workload, 128, 50000), 0);
  /* So few cannot be the objects that miss. */
  assert_int_equal(stride_of(workload, 32, 10), 32);
}

WORKLOAD_TEST(without_a_census_the_steps_say_it) {
  assert_int_equal(stride_of(workload, 48, 0), 48);
  assert_int_equal(stride_of(workload, 32, 0), 32);
  assert_int_equal(stride_of(workload, 40, 0), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_phase_that_was_sampled_too_often_is_scaled_down),
      cmocka_unit_test(a_phase_that_was_sampled_too_seldom_is_scaled_up),
      cmocka_unit_test(the_counts_of_runs_without_samples_scale_nothing),
      cmocka_unit_test(a_phase_whose_edge_alone_was_met_may_miss_throughout),
      cmocka_unit_test(a_struct_that_many_bursts_met_hides_no_misses),
      cmocka_unit_test(nor_does_one_whose_uses_could_not_all_lie_between_bursts),
      cmocka_unit_test(a_burst_across_two_phases_gives_neither_far_more_than_its_count),
      cmocka_unit_test(all_the_bursts_are_read_where_the_run_asked_for_more),
      cmocka_unit_test(accesses_that_the_optimiser_removed_add_no_misses),
      cmocka_unit_test(a_library_misses_on_the_plain_memory_that_it_is_handed),
      cmocka_unit_test(one_library_function_leaves_the_cache_to_the_program),
      cmocka_unit_test(many_take_room_from_it),
      cmocka_unit_test(hot_lines_do_not_hide_a_large_working_set),
      cmocka_unit_test(a_repeated_sweep_does_not_hide_a_longer_one),
      cmocka_unit_test(the_quarters_of_a_run_hold_equal_work),
      cmocka_unit_test(a_seldom_met_sweep_is_no_larger_than_its_span),
      cmocka_unit_test(two_bursts_give_only_lower_bounds),
      cmocka_unit_test(a_struct_of_one_long_phase_is_absent_from_the_other_quarters),
      cmocka_unit_test(an_embedded_struct_has_the_lines_that_its_holder_fetches),
      cmocka_unit_test(a_long_fill_is_part_of_the_working_set),
      cmocka_unit_test(the_census_says_how_objects_are_spaced),
      cmocka_unit_test(without_a_census_the_steps_say_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
