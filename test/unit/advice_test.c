/* The whole analysis, on made-up workloads whose misses are known. */
#include "analysis/analysis.h"

#include "support/numbers.h"
#include "unit.h"
#include "workload.h"

enum { VISITS = 30000 };

/* Two members, one at each end of two lines. */
static uint32_t add_far_pair(struct workload *workload) {
  return ADD_STRUCT(workload, SCALAR(8), CHARS(56), CHARS(56), SCALAR(8));
}

static void visit_ends(struct workload *workload, uint32_t struct_index, uint64_t object) {
  load_member(workload, struct_index, object, 0);
  load_member(workload, struct_index, object, 3);
}

static uint32_t visit_far_pairs(struct workload *workload, uint32_t visits) {
  uint32_t pair = add_far_pair(workload);
  for (uint32_t i = 0; i < visits; i++)
    visit_ends(workload, pair, random_element(workload, pair));
  return pair;
}

static void assert_ends_together(const struct cf_struct_analysis *analysis) {
  assert_int_equal(new_offset(analysis, 0) / 64, new_offset(analysis, 3) / 64);
}

WORKLOAD_TEST(misses_are_scaled_to_the_whole_run) {
  visit_far_pairs(workload, VISITS);
  const struct cf_analysis *analysis = analyse(workload, NULL);
  const struct cf_struct_analysis *pair = &analysis->structs[0];
  assert_int_equal(analysis->basis, CF_BASIS_SAMPLES);
  assert_near(analysis->accesses, 2 * VISITS * WORKLOAD_SCALE);
  assert_near(pair->misses, 2 * VISITS * WORKLOAD_SCALE);
  assert_true(pair->misses_error < pair->misses / 100);
  assert_near(pair->avoidable_misses, VISITS * WORKLOAD_SCALE);
  assert_int_equal(pair->suggestion->misses_before - pair->suggestion->misses_after,
                   pair->avoidable_misses);
  assert_ends_together(pair);
}

WORKLOAD_TEST(visits_are_described) {
  visit_far_pairs(workload, VISITS);
  const struct cf_struct_analysis *pair = &analyse(workload, NULL)->structs[0];
  assert_near(pair->lines_per_visit, 2);
  assert_near(pair->fewest_lines_per_visit, 1);
  assert_near(pair->used_share, 0.125);
  assert_near(pair->field_visit_shares[3], 1);
  assert_true(pair->field_visit_shares[1] == 0);
  assert_int_equal(pair->affinity_count, 1);
  assert_int_equal(pair->affinities[0].fields[1], 3);
  assert_int_equal(pair->miss_site_count, 2);
  assert_near(pair->miss_sites[1].misses, VISITS * WORKLOAD_SCALE);
  assert_int_equal(pair->finding_count, 1);
  assert_memory_equal(pair->findings[0].fields, ((uint32_t[]){0, 3}), 2 * sizeof(uint32_t));
}

WORKLOAD_TEST(the_start_of_a_burst_is_not_taken_for_misses) {
  uint32_t pair = add_far_pair(workload);
  /* Each burst works on other objects, which fit the cache and were in use before it began. */
  for (uint32_t i = 0; i < VISITS; i++)
    visit_ends(workload, pair,
               element(workload, pair, workload->profile.burst_count * 200 + i % 200));
  const struct cf_analysis *analysis = analyse(workload, NULL);
  assert_int_equal(analysis->misses, 0);
  assert_true(analysis->structs[0].has_misses);
  assert_null(analysis->structs[0].suggestion);
}

WORKLOAD_TEST(another_cache_gives_other_advice) {
  uint32_t pair = add_far_pair(workload);
  for (uint32_t i = 0; i < VISITS; i++)
    visit_ends(workload, pair, element(workload, pair, i % 600));
  struct cf_analysis_options large = {.cache = {.size_bytes = 96 * 1024, .ways = 12}};
  struct cf_analysis_options long_lines = {.cache = {.line_bytes = 128}};
  struct cf_analysis_options short_lines = {.cache = {.line_bytes = 32}};
  assert_non_null(analyse(workload, NULL)->structs[0].suggestion);
  assert_int_equal(analyse(workload, &large)->misses, 0);
  assert_near(analyse(workload, &long_lines)->misses, VISITS * WORKLOAD_SCALE);
  assert_null(analyse(workload, &long_lines)->structs[0].suggestion);
  const struct cf_struct_analysis *for_short = &analyse(workload, &short_lines)->structs[0];
  assert_int_equal(new_offset(for_short, 0) / 32, new_offset(for_short, 3) / 32);
}

WORKLOAD_TEST(long_lines_are_filled_too) {
  uint32_t wide = ADD_STRUCT(workload, SCALAR(8), CHARS(56), SCALAR(8), CHARS(176), SCALAR(8));
  for (uint32_t i = 0; i < VISITS; i++) {
    uint64_t object = random_element(workload, wide);
    for (uint32_t member = 0; member < 5; member += 2)
      load_member(workload, wide, object, member);
  }
  struct cf_analysis_options long_lines = {.cache = {.line_bytes = 128}};
  assert_near(analyse(workload, &long_lines)->structs[0].avoidable_misses, VISITS * WORKLOAD_SCALE);
}

WORKLOAD_TEST(an_access_without_a_name_belongs_to_the_object_around_it) {
  uint32_t pair = add_far_pair(workload);
  for (uint32_t i = 0; i < VISITS; i++) {
    uint64_t object = random_element(workload, pair);
    load_bytes(workload, object + 120, 8);
    load_member(workload, pair, object, 0);
  }
  assert_ends_together(&analyse(workload, NULL)->structs[0]);
}

WORKLOAD_TEST(an_embedded_struct_is_reordered_and_its_saving_counts_once) {
  uint32_t inner = add_far_pair(workload);
  uint32_t outer = ADD_STRUCT(workload, embedded(workload, inner, 3), CHARS(56), SCALAR(8));
  for (uint32_t i = 0; i < VISITS; i++) {
    uint64_t object = random_element(workload, outer);
    load_member(workload, outer, object, 2);
    visit_ends(workload, inner, object + (uint64_t)128 * (i % 3));
  }
  const struct cf_analysis *analysis = analyse(workload, NULL);
  assert_ends_together(analysis_of(analysis, inner));
  assert_near(analysis_of(analysis, outer)->misses, 3 * VISITS * WORKLOAD_SCALE);
  /* At best one element in three shares its line with the outer struct's member. */
  assert_in_range(analysis->structs[0].avoidable_misses + analysis->structs[1].avoidable_misses,
                  0.96 * VISITS * WORKLOAD_SCALE, 1.36 * VISITS * WORKLOAD_SCALE);
}

WORKLOAD_TEST(a_line_that_neighbours_share_counts_once) {
  /* In a sweep each object's end lies on the line that the next one's start needs anyway. */
  uint32_t pair = add_far_pair(workload);
  for (uint32_t i = 0; i < VISITS; i++)
    visit_ends(workload, pair, element(workload, pair, i) + 16);
  const struct cf_struct_analysis *analysis = &analyse(workload, NULL)->structs[0];
  assert_near(analysis->misses, VISITS * WORKLOAD_SCALE);
  assert_null(analysis->suggestion);
}

WORKLOAD_TEST(fields_that_always_hit_are_packed_where_other_data_needs_their_room) {
  enum { OBJECTS = 64, MEMBERS = 8, OTHER_LINES = 400 };
  uint32_t state = ADD_STRUCT(workload, SCALAR(8), CHARS(56), SCALAR(8), CHARS(56), SCALAR(8),
                              CHARS(56), SCALAR(8), CHARS(120));
  uint32_t other = ADD_STRUCT(workload, SCALAR(8), CHARS(56));
  for (uint32_t i = 0; i < 4 * VISITS; i++) {
    uint64_t object = element(workload, state, i % OBJECTS);
    /* Only the last of these is rare enough to miss. */
    for (uint32_t member = 0; member < MEMBERS; member += 2)
      if (member < 6 || i / OBJECTS % 16 == 0)
        load_member(workload, state, object, member);
    uint32_t index = cf_random_below(&workload->random, OTHER_LINES);
    load_member(workload, other, element(workload, other, index), 0);
  }
  const struct cf_struct_analysis *entry = analysis_of(analyse(workload, NULL), state);
  for (uint32_t member = 2; member < MEMBERS; member += 2)
    assert_int_equal(new_offset(entry, member) / 64, new_offset(entry, 0) / 64);
}

WORKLOAD_TEST(a_sweep_over_mostly_cold_objects_calls_for_a_split) {
  uint32_t particle = ADD_STRUCT(workload, SCALAR(8), CHARS(24), SCALAR(8), SCALAR(8), CHARS(16));
  add_pin(&workload->arena, &workload->profile.structs[particle], CF_PIN_BLOCK, 2, 3);
  for (uint32_t i = 0; i < 2 * VISITS; i++)
    load_member(workload, particle, element(workload, particle, i), 0);
  const struct cf_struct_analysis *analysis = &analyse(workload, NULL)->structs[0];
  assert_null(analysis->suggestion);
  assert_int_equal(analysis->finding_count, 1);
  assert_int_equal(analysis->findings[0].kind, CF_FINDING_SPLIT);
  assert_int_equal(analysis->findings[0].field_count, 2);
  assert_memory_equal(analysis->findings[0].fields, ((uint32_t[]){1, 4}), 2 * sizeof(uint32_t));
  assert_near(analysis->avoidable_misses, (double)analysis->misses * 32 / 64);
}

WORKLOAD_TEST(a_swept_array_with_holes_shrinks) {
  uint32_t holed = ADD_STRUCT(workload, SCALAR(1), SCALAR(8), SCALAR(1));
  for (uint32_t i = 0; i < 3 * VISITS; i++)
    load_member(workload, holed, element(workload, holed, i / 3), i % 3);
  const struct cf_struct_analysis *analysis = &analyse(workload, NULL)->structs[0];
  assert_non_null(analysis->suggestion);
  assert_int_equal(analysis->suggestion->size_bytes, 16);
  assert_near(analysis->avoidable_misses, (double)analysis->misses / 3);

  uint32_t holder = ADD_STRUCT(workload, embedded(workload, holed, 1), SCALAR(8));
  add_pin(&workload->arena, &workload->profile.structs[holder], CF_PIN_SIZE, 0, 1);
  assert_null(analyse(workload, NULL)->structs[0].suggestion);
}

/* The objects miss only in the second half of one burst. */
static const struct cf_struct_analysis *with_short_phase(struct workload *workload,
                                                         uint32_t visits) {
  uint32_t pair = add_far_pair(workload);
  for (uint32_t i = 0; i < VISITS; i++) {
    bool is_in_phase = i >= 2000 && i < 2000 + visits;
    visit_ends(workload, pair,
               is_in_phase ? random_element(workload, pair) : element(workload, pair, 0));
  }
  return &analyse(workload, NULL)->structs[0];
}

WORKLOAD_TEST(a_small_gain_in_one_burst_is_noise) {
  const struct cf_struct_analysis *analysis = with_short_phase(workload, 100);
  assert_true(analysis->misses > 0);
  assert_null(analysis->suggestion);
}

WORKLOAD_TEST(a_large_gain_in_one_burst_is_not) {
  assert_ends_together(with_short_phase(workload, 900));
}

/* Uses both ends of a member. */
static void load_whole(struct workload *workload, uint32_t struct_index, uint64_t object,
                       uint32_t index) {
  const struct cf_member *member = &workload->profile.structs[struct_index].members[index];
  load_member(workload, struct_index, object, index);
  load_bytes(workload, object + (member->offset_bits + member->size_bits) / 8 - 8, 8);
}

/* Only 32 bytes are used, and they straddle a border. They would on one heap in four in any order.
 * The objects lie 128 bytes apart. */
static const struct cf_suggestion *
for_straddling_member(struct workload *workload, uint32_t size_bytes, uint32_t line_offset_bytes) {
  uint32_t before_bytes = 48 - line_offset_bytes;
  uint32_t index =
      ADD_STRUCT(workload, CHARS(before_bytes), CHARS(32), CHARS(size_bytes - 32 - before_bytes));
  for (uint32_t i = 0; i < 2 * VISITS; i++)
    load_whole(workload, index,
               element(workload, index, 0) + 128 * cf_random_below(&workload->random, 1 << 20) +
                   line_offset_bytes,
               1);
  return analyse(workload, NULL)->structs[0].suggestion;
}

WORKLOAD_TEST(a_gain_that_another_heap_would_undo_is_not_suggested) {
  assert_null(for_straddling_member(workload, 128, 16));
}

WORKLOAD_TEST(nor_is_it_where_malloc_may_have_aligned_the_objects_by_chance) {
  assert_null(for_straddling_member(workload, 120, 0));
}

WORKLOAD_TEST(it_is_where_the_program_aligns_its_objects) {
  assert_non_null(for_straddling_member(workload, 128, 0));
}

WORKLOAD_TEST(unaligned_objects_get_an_order_that_suits_every_heap) {
  uint32_t index = ADD_STRUCT(workload, SCALAR(8), CHARS(24), SCALAR(8), CHARS(80), SCALAR(8));
  for (uint32_t i = 0; i < VISITS; i++) {
    uint64_t object = random_element(workload, index) + 16;
    for (uint32_t member = 0; member < 5; member += 2)
      load_member(workload, index, object, member);
  }
  /* Moving the last member next to the others would do for this heap. */
  const struct cf_struct_analysis *analysis = &analyse(workload, NULL)->structs[0];
  uint64_t offsets[] = {new_offset(analysis, 0), new_offset(analysis, 2), new_offset(analysis, 4)};
  for (size_t i = 0; i < CF_LENGTH(offsets); i++)
    assert_in_range(offsets[i], 0, 24);
}

/* The first member can share its line with only one other. At present it is the second, which the
 * first phase uses; the second phase uses the third. */
static const struct cf_suggestion *for_competing_phases(struct workload *workload,
                                                        uint32_t first_phase_percent) {
  uint32_t index = ADD_STRUCT(workload, CHARS(32), CHARS(32), CHARS(32), CHARS(32));
  for (uint32_t i = 0; i < 2 * VISITS; i++) {
    uint64_t object = random_element(workload, index);
    load_whole(workload, index, object, 0);
    load_whole(workload, index, object, i * 100 < 2 * VISITS * first_phase_percent ? 1 : 2);
  }
  return analyse(workload, NULL)->structs[0].suggestion;
}

WORKLOAD_TEST(a_gain_that_another_mix_of_phases_would_undo_is_not_suggested) {
  assert_null(for_competing_phases(workload, 30));
}

WORKLOAD_TEST(a_small_loss_in_one_phase_is_accepted) {
  assert_non_null(for_competing_phases(workload, 15));
}

WORKLOAD_TEST(few_samples_leave_the_advice_to_counts) {
  visit_far_pairs(workload, 10000);
  const struct cf_analysis *analysis = analyse(workload, NULL);
  assert_int_equal(analysis->basis, CF_BASIS_TOO_FEW_SAMPLES);
  assert_ends_together(&analysis->structs[0]);
  assert_false(analysis->structs[0].suggestion->has_misses);
  assert_int_equal(analysis->structs[0].suggestion->size_bytes, 128);
  workload->profile.burst_count = 0;
  assert_int_equal(analyse(workload, NULL)->basis, CF_BASIS_NO_SAMPLES);
}

WORKLOAD_TEST(some_structs_never_get_advice) {
  uint32_t index = visit_far_pairs(workload, VISITS);
  struct cf_struct *pair = &workload->profile.structs[index];
  const uint32_t flags[] = {CF_STRUCT_SYSTEM, CF_STRUCT_UNION, CF_STRUCT_IRREGULAR};
  for (size_t i = 0; i < CF_LENGTH(flags); i++) {
    pair->flags = flags[i];
    assert_int_equal(analyse(workload, NULL)->structs[0].finding_count, 0);
  }
  pair->flags = 0;
  pair->members[1].size_bits -= 8; /* now the engine would put the next member elsewhere */
  assert_int_equal(analyse(workload, NULL)->structs[0].finding_count, 0);
  pair->members[1].size_bits += 8;
  add_pin(&workload->arena, pair, CF_PIN_PREFIX, 0, 3);
  assert_int_equal(analyse(workload, NULL)->structs[0].finding_count, 0);
}

WORKLOAD_TEST(absurd_profiles_are_survived) {
  uint32_t pair = add_far_pair(workload);
  uint32_t loop = ADD_STRUCT(workload, embedded(workload, pair, 1), embedded(workload, pair, 1));
  uint32_t huge = add_far_pair(workload);
  workload->profile.structs[loop].members[0].type_id = workload->profile.structs[loop].id;
  workload->profile.structs[huge].size_bytes = UINT64_MAX;
  for (uint32_t i = 0; i < VISITS; i++) {
    visit_ends(workload, pair, random_element(workload, pair));
    load_member(workload, loop, random_element(workload, loop), i % 2);
    load_member(workload, huge, cf_random(&workload->random), 0);
    if (i % 1000 == 0) {
      load_bytes(workload, UINT64_MAX - i / 1000, UINT32_MAX);
      visit_ends(workload, pair, i / 1000);
    }
  }
  for (uint32_t i = 0; i < workload->profile.burst_count; i++)
    workload->profile.bursts[i].header.represented_work = UINT64_MAX;
  assert_ends_together(analysis_of(analyse(workload, NULL), pair));
  struct cf_analysis_options odd = {
      .cache = {.line_bytes = 3, .size_bytes = 1, .ways = UINT32_MAX}};
  assert_int_equal(analyse(workload, &odd)->cache.ways, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(misses_are_scaled_to_the_whole_run),
      cmocka_unit_test(visits_are_described),
      cmocka_unit_test(the_start_of_a_burst_is_not_taken_for_misses),
      cmocka_unit_test(another_cache_gives_other_advice),
      cmocka_unit_test(long_lines_are_filled_too),
      cmocka_unit_test(an_access_without_a_name_belongs_to_the_object_around_it),
      cmocka_unit_test(an_embedded_struct_is_reordered_and_its_saving_counts_once),
      cmocka_unit_test(a_line_that_neighbours_share_counts_once),
      cmocka_unit_test(fields_that_always_hit_are_packed_where_other_data_needs_their_room),
      cmocka_unit_test(a_sweep_over_mostly_cold_objects_calls_for_a_split),
      cmocka_unit_test(a_swept_array_with_holes_shrinks),
      cmocka_unit_test(a_small_gain_in_one_burst_is_noise),
      cmocka_unit_test(a_large_gain_in_one_burst_is_not),
      cmocka_unit_test(a_gain_that_another_heap_would_undo_is_not_suggested),
      cmocka_unit_test(nor_is_it_where_malloc_may_have_aligned_the_objects_by_chance),
      cmocka_unit_test(it_is_where_the_program_aligns_its_objects),
      cmocka_unit_test(unaligned_objects_get_an_order_that_suits_every_heap),
      cmocka_unit_test(a_gain_that_another_mix_of_phases_would_undo_is_not_suggested),
      cmocka_unit_test(a_small_loss_in_one_phase_is_accepted),
      cmocka_unit_test(few_samples_leave_the_advice_to_counts),
      cmocka_unit_test(some_structs_never_get_advice),
      cmocka_unit_test(absurd_profiles_are_survived),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
