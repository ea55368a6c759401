/* Advice beyond an order, on made-up workloads whose objects and misses are known. */
#include "analysis/changes/judge.h"
#include "analysis/layout/layout.h"
#include "analysis/layout/packing.h"
#include "profile/census.h"
#include "report/definition_text.h"
#include "report/report_text.h"
#include "support/numbers.h"
#include "unit.h"
#include "workload.h"

enum { VISITS = 60000, OBJECTS = 100000 };

enum allocation { ALONE, IN_ONE_ARRAY, IN_AN_ARENA };

/* The whole heap is these objects, and `other_bytes`. */
static void allocate(struct workload *workload, uint32_t struct_index, enum allocation how,
                     uint64_t other_bytes) {
  struct cf_struct *record = &workload->profile.structs[struct_index];
  uint64_t each_bytes =
      how == ALONE ? cf_block_bytes(CF_ALLOCATOR_GLIBC, record->size_bytes) : record->size_bytes;
  struct cf_heap_use use = {.objects = OBJECTS,
                            .allocations = how == IN_ONE_ARRAY ? 1 : OBJECTS,
                            .requested_bytes = OBJECTS * record->size_bytes,
                            .bytes = OBJECTS * each_bytes};
  struct cf_allocation_site *site = CF_NEW(&workload->arena, struct cf_allocation_site, 1);
  *site = (struct cf_allocation_site){.place = {"made.c", "make", 7},
                                      .allocator = "malloc",
                                      .kind = how == IN_AN_ARENA ? CF_ALLOCATED_BY_ARENA
                                                                 : CF_ALLOCATED_BY_MALLOC,
                                      .is_array = how == IN_ONE_ARRAY,
                                      .use = use};
  struct cf_struct_census *census = CF_NEW(&workload->arena, struct cf_struct_census, 1);
  *census = (struct cf_struct_census){.peak = use,
                                      .at_heap_peak = use,
                                      .array_objects = how == IN_ONE_ARRAY ? OBJECTS : 0,
                                      .arena_objects = how == IN_AN_ARENA ? OBJECTS : 0,
                                      .sites = site,
                                      .site_count = 1};
  record->census = census;
  struct cf_census *heap = CF_NEW(&workload->arena, struct cf_census, 1);
  heap->peak.bytes = heap->peak.requested_bytes = use.bytes + other_bytes;
  workload->profile.census = heap;
}

static const struct cf_struct_analysis *advice_for(struct workload *workload,
                                                   uint32_t struct_index) {
  return analysis_of(analyse(workload, NULL), struct_index);
}

static void pin(struct workload *workload, uint32_t struct_index, enum cf_pin_kind kind,
                uint32_t first, uint32_t last) {
  add_pin(&workload->arena, &workload->profile.structs[struct_index], kind, first, last);
}

/* 48 bytes that 32 would do for; used, but too little to be sampled. */
static uint32_t add_holed(struct workload *workload) {
  uint32_t holed =
      ADD_STRUCT(workload, SCALAR(1), SCALAR(8), SCALAR(1), SCALAR(8), SCALAR(1), SCALAR(8));
  load_member(workload, holed, element(workload, holed, 0), 0);
  return holed;
}

WORKLOAD_TEST(cold_objects_shrink_by_the_allocators_size_classes) {
  uint32_t holed = add_holed(workload);
  ADD_STRUCT(workload, embedded(workload, holed, 1), SCALAR(8));
  allocate(workload, holed, ALONE, 0);
  const struct cf_struct_analysis *entry = advice_for(workload, holed);
  const struct cf_finding *shrink = cf_find_finding(entry, CF_FINDING_SHRINK);
  assert_non_null(shrink);
  assert_int_equal(entry->suggestion->size_bytes, 32);
  assert_int_equal(shrink->bytes_saving, OBJECTS * (64 - 48));
  assert_false(cf_fails_by_default(shrink));
  /* A pool saves only what is left. */
  assert_int_equal(cf_bytes_saving(entry), OBJECTS * (64 - 32));
}

WORKLOAD_TEST(a_smaller_size_in_the_same_class_is_not_advised) {
  uint32_t holed = ADD_STRUCT(workload, SCALAR(1), SCALAR(8), SCALAR(1));
  load_member(workload, holed, element(workload, holed, 0), 0);
  allocate(workload, holed, ALONE, 0);
  const struct cf_struct_analysis *entry = advice_for(workload, holed);
  assert_null(entry->suggestion);
  assert_int_equal(entry->attempts[CF_FINDING_SHRINK].obstacle, CF_OBSTACLE_SAME_SIZE_CLASS);
  allocate(workload, holed, IN_ONE_ARRAY, 0);
  assert_int_equal(cf_bytes_saving(advice_for(workload, holed)), OBJECTS * 8);
  allocate(workload, holed, IN_ONE_ARRAY, UINT64_C(1) << 30);
  assert_null(advice_for(workload, holed)->suggestion);
}

WORKLOAD_TEST(objects_inside_others_count_too) {
  uint32_t holed = add_holed(workload);
  allocate(workload, ADD_STRUCT(workload, SCALAR(8), embedded(workload, holed, 2)), IN_ONE_ARRAY,
           0);
  assert_int_equal(cf_bytes_saving(advice_for(workload, holed)), OBJECTS * 2 * 16);
}

WORKLOAD_TEST(a_holder_keeps_it_from_shrinking_only_with_a_pin_that_reaches_it) {
  uint32_t holed = add_holed(workload);
  uint32_t holder = ADD_STRUCT(workload, SCALAR(8), embedded(workload, holed, 1), SCALAR(8));
  uint32_t outer = ADD_STRUCT(workload, embedded(workload, holder, 1), SCALAR(8));
  allocate(workload, holed, IN_ONE_ARRAY, 0);
  pin(workload, holder, CF_PIN_PREFIX, 0, 0);
  pin(workload, holder, CF_PIN_ORDER, 1, 2);
  assert_non_null(advice_for(workload, holed)->suggestion);
  pin(workload, outer, CF_PIN_BARRIER, 1, 1);
  const struct cf_struct_analysis *entry = advice_for(workload, holed);
  assert_int_equal(entry->finding_count, 0);
  assert_int_equal(entry->attempts[CF_FINDING_SHRINK].obstacle, CF_OBSTACLE_HOLDER_PINNED);
}

static struct member_shape random_shape(uint64_t *random) {
  uint32_t choice = cf_random_below(random, 7);
  if (choice == 5)
    return CHARS(1 + cf_random_below(random, 12));
  return choice == 6 ? BITS(1 + cf_random_below(random, 9)) : SCALAR(1U << choice % 4);
}

WORKLOAD_TEST(closing_holes_honours_any_pins_and_leaves_none_without) {
  uint32_t tightened_with_pins = 0;
  for (int round = 0; round < 3000; round++) {
    struct member_shape shapes[12];
    uint32_t count = 2 + cf_random_below(&workload->random, CF_LENGTH(shapes) - 1);
    bool has_bit_fields = false;
    for (uint32_t i = 0; i < count; i++) {
      shapes[i] = random_shape(&workload->random);
      has_bit_fields |= shapes[i].bit_width != 0;
    }
    struct cf_struct record = make_struct(&workload->arena, shapes, count);
    for (uint32_t pins = cf_random_below(&workload->random, 3); pins; pins--) {
      enum cf_pin_kind kind = cf_random_below(&workload->random, CF_PIN_KIND_COUNT);
      uint32_t last = kind == CF_PIN_LAST ? count - 1 : cf_random_below(&workload->random, count);
      uint32_t first = kind == CF_PIN_BARRIER ? last : cf_random_below(&workload->random, last + 1);
      add_pin(&workload->arena, &record, kind, first, last);
    }
    const struct cf_suggestion *layout = cf_tighter_layout(
        &workload->arena, &record, cf_layout_present(&workload->arena, &record), NULL);
    if (layout) {
      assert_true(cf_layout_honours_pins(&workload->arena, &record, layout));
      assert_int_equal(cf_layout_padding_bytes(&record, layout), 0);
      tightened_with_pins += record.pin_count != 0;
    }
    if (!record.pin_count && !has_bit_fields)
      assert_int_equal(layout ? layout->size_bytes : record.size_bytes,
                       cf_least_size_bytes(&record));
  }
  assert_true(tightened_with_pins > 100);
}

/* Links of 24 bytes, in the order of their addresses. */
static uint32_t walk_links(struct workload *workload, uint32_t spacing_bytes) {
  uint32_t link = ADD_STRUCT(workload, SCALAR(8), SCALAR(8), SCALAR(8));
  for (uint64_t i = 0; i < OBJECTS; i++)
    for (uint32_t member = 0; member < 3; member++)
      load_member(workload, link, element(workload, link, 0) + i * spacing_bytes, member);
  return link;
}

WORKLOAD_TEST(scattered_links_call_for_a_pool) {
  uint32_t link = walk_links(workload, 320);
  allocate(workload, link, ALONE, (uint64_t)OBJECTS * 288);
  const struct cf_struct_analysis *entry = advice_for(workload, link);
  const struct cf_finding *pool = cf_find_finding(entry, CF_FINDING_POOL);
  assert_non_null(pool);
  assert_true(pool->pool->are_scattered);
  assert_int_equal(pool->pool->slot_bytes, 24);
  assert_int_equal(pool->bytes_saving, OBJECTS * 8);
  assert_near(pool->avoidable_misses, (double)entry->misses * (1 - 24.0 / 64));
  assert_true(pool->time_saving > 0.3);

  workload->profile.structs[link].census->sites->allocator = "aligned_alloc";
  assert_int_equal(advice_for(workload, link)->attempts[CF_FINDING_POOL].obstacle,
                   CF_OBSTACLE_OWN_ALIGNMENT);

  allocate(workload, link, IN_AN_ARENA, (uint64_t)OBJECTS * 288);
  entry = advice_for(workload, link);
  assert_null(cf_find_finding(entry, CF_FINDING_POOL));
  assert_int_equal(entry->attempts[CF_FINDING_POOL].obstacle, CF_OBSTACLE_NOT_ALLOCATED_ALONE);
}

WORKLOAD_TEST(a_pool_is_worth_it_where_malloc_takes_much_of_the_time) {
  walk_links(workload, 24);
  uint32_t leaf = ADD_STRUCT(workload, SCALAR(8), SCALAR(8), SCALAR(8));
  load_member(workload, leaf, element(workload, leaf, 0), 0);
  allocate(workload, leaf, ALONE, 16800000);
  for (uint32_t i = 0; i < workload->profile.burst_count; i++)
    workload->profile.bursts[i].header.end_ns = workload->profile.bursts[i].header.clock_ticks =
        1000000;
  /* It saves 2 ms of calls and 0.4 of page faults. The whole heap's faults take 10 ms. */
  workload->process.user_ns = 30000000;
  const struct cf_finding *pool = cf_find_finding(advice_for(workload, leaf), CF_FINDING_POOL);
  assert_non_null(pool);
  assert_near(pool->time_saving, 2.4 / 40);

  workload->process.user_ns = 1000000000;
  assert_null(cf_find_finding(advice_for(workload, leaf), CF_FINDING_POOL));

  /* Threads would wait for the pool's lock. */
  workload->process.user_ns = 30000000;
  workload->profile.bursts[0].header.thread = 1;
  assert_null(cf_find_finding(advice_for(workload, leaf), CF_FINDING_POOL));
}

WORKLOAD_TEST(time_saved_in_malloc_leaves_the_waiting_to_later_changes) {
  struct cf_analysis analysis = {.waits = {.share = 0.2}};
  struct cf_judge judge = {
      .adviser = &(struct cf_adviser){.arena = &workload->arena, .analysis = &analysis}};
  struct cf_struct_analysis entry = {.misses = 1000, .waits = {.share = 0.2}};
  struct cf_subject subject = {.entry = &entry};
  cf_accept(&judge, &subject, (struct cf_finding){.kind = CF_FINDING_POOL},
            &(struct cf_gain){.time_share = 0.19, .heap_time_share = 0.15});
  assert_near(cf_estimated_gain(&subject, 500).time_share, (0.2 - 0.04) / 2);
  assert_near(cf_possible_time_saving(&analysis, 0.5), 0.2 + 0.15);
}

WORKLOAD_TEST(threads_that_keep_allocating_get_no_pool) {
  uint32_t link = ADD_STRUCT(workload, SCALAR(8), SCALAR(8), SCALAR(8));
  for (uint64_t i = 0; i < OBJECTS; i++) {
    uint64_t object = element(workload, link, 0) + i * 320;
    if (i % 100 == 0)
      add_event(workload, make_event(workload, CF_SITE_STORE, link, 0, object, 8));
    for (uint32_t member = 0; member < 3; member++)
      load_member(workload, link, object, member);
  }
  allocate(workload, link, ALONE, (uint64_t)OBJECTS * 288);
  struct cf_struct *record = &workload->profile.structs[link];
  record->whole_stores = (uint64_t)OBJECTS * 100;
  assert_non_null(cf_find_finding(advice_for(workload, link), CF_FINDING_POOL));

  workload->profile.bursts[0].header.thread = 1;
  const struct cf_struct_analysis *entry = advice_for(workload, link);
  assert_null(cf_find_finding(entry, CF_FINDING_POOL));
  assert_int_equal(entry->attempts[CF_FINDING_POOL].obstacle, CF_OBSTACLE_POOL_LOCK);

  /* Objects that are made once and walked for long are worth the wait. */
  record->whole_stores = OBJECTS;
  for (uint32_t i = 0; i < workload->profile.burst_count; i++)
    workload->profile.bursts[i].header.represented_work *= 100;
  assert_non_null(cf_find_finding(advice_for(workload, link), CF_FINDING_POOL));
}

/* Each link has a string behind it, and the walk jumps far. */
static const struct cf_struct_analysis *
advice_with_strings(struct workload *workload, uint32_t link, uint64_t distance_bytes) {
  for (uint64_t i = 0; i < VISITS; i++) {
    uint64_t object = element(workload, link, 0) + i * 7919 % OBJECTS * 320;
    for (uint32_t member = 0; member < 2; member++)
      load_member(workload, link, object, member);
    add_event(workload, make_event(workload, CF_SITE_LOAD, CF_NONE, 0, object + distance_bytes, 1));
  }
  allocate(workload, link, ALONE, 0);
  return advice_for(workload, link);
}

WORKLOAD_TEST(objects_that_are_used_with_their_neighbours_get_no_pool) {
  uint32_t link = ADD_STRUCT(workload, SCALAR(8), SCALAR(8));
  assert_int_equal(advice_with_strings(workload, link, 64)->attempts[CF_FINDING_POOL].obstacle,
                   CF_OBSTACLE_USED_WITH_NEIGHBOURS);
}

WORKLOAD_TEST(data_that_lies_far_away_already_is_no_reason_against_a_pool) {
  uint32_t link = ADD_STRUCT(workload, SCALAR(8), SCALAR(8));
  assert_non_null(cf_find_finding(advice_with_strings(workload, link, 1 << 26), CF_FINDING_POOL));
}

WORKLOAD_TEST(objects_that_only_seem_scattered_are_left_with_the_reasons) {
  /* Every eighth of 100,000 adjacent blocks. */
  uint32_t node = ADD_STRUCT(workload, CHARS(64), CHARS(56));
  for (uint64_t i = 0; i < VISITS; i++)
    for (uint32_t member = 0; member < 2; member++)
      load_member(workload, node, element(workload, node, 0) + i * 8 % OBJECTS * 128, member);
  pin(workload, node, CF_PIN_PREFIX, 0, 1);
  allocate(workload, node, ALONE, 0);
  struct cf_analysis *analysis = analyse(workload, NULL);
  assert_int_equal(analysis->structs[0].finding_count, 0);
  struct cf_text text = {.arena = &workload->arena};
  cf_report_text(&text, cf_report_make(&workload->arena, analysis, &(struct cf_report_options){0}));
  assert_non_null(strstr(text.bytes, "Tried in vain: reorder (its pins forbid it); split ("));
}

/* Look-ups use both ends of an element. */
static uint32_t look_up(struct workload *workload, uint32_t size_bytes, uint32_t start_bytes) {
  uint32_t bucket = ADD_STRUCT(workload, CHARS(size_bytes / 2), CHARS(size_bytes / 2));
  for (uint32_t i = 0; i < VISITS / 2; i++) {
    uint64_t object = random_element(workload, bucket) + start_bytes;
    for (uint32_t member = 0; member < 2; member++) {
      load_member(workload, bucket, object, member);
      load_bytes(workload, object + (member + 1) * size_bytes / 2 - 8, 8);
    }
  }
  allocate(workload, bucket, IN_ONE_ARRAY, 0);
  return bucket;
}

WORKLOAD_TEST(elements_that_straddle_are_aligned_whatever_their_pins) {
  uint32_t bucket = look_up(workload, 64, 16);
  pin(workload, bucket, CF_PIN_PREFIX, 0, 1);
  const struct cf_struct_analysis *entry = advice_for(workload, bucket);
  const struct cf_finding *align = cf_find_finding(entry, CF_FINDING_ALIGN);
  assert_non_null(align);
  assert_int_equal(align->align->align_bytes, 64);
  assert_int_equal(align->align->size_bytes, 64);
  assert_near(align->avoidable_misses, (double)entry->misses / 2);
}

WORKLOAD_TEST(aligned_elements_are_left) {
  assert_int_equal(advice_for(workload, look_up(workload, 64, 0))->finding_count, 0);
}

WORKLOAD_TEST(a_pinned_size_is_not_padded_to_a_line) {
  uint32_t bucket = look_up(workload, 56, 0);
  pin(workload, bucket, CF_PIN_SIZE, 0, 1);
  const struct cf_struct_analysis *entry = advice_for(workload, bucket);
  assert_int_equal(entry->attempts[CF_FINDING_ALIGN].obstacle, CF_OBSTACLE_PINNED);
}

/* Sweeps use two members that lie on different lines. */
static uint32_t sweep_ends(struct workload *workload) {
  uint32_t star = ADD_STRUCT(workload, SCALAR(8), CHARS(112), CHARS(128), SCALAR(8));
  for (uint32_t i = 0; i < VISITS; i++) {
    load_member(workload, star, element(workload, star, i), 0);
    load_member(workload, star, element(workload, star, i), 3);
  }
  allocate(workload, star, IN_ONE_ARRAY, 0);
  return star;
}

WORKLOAD_TEST(a_split_comes_on_top_of_a_reorder) {
  const struct cf_struct_analysis *entry = advice_for(workload, sweep_ends(workload));
  const struct cf_finding *split = cf_find_finding(entry, CF_FINDING_SPLIT);
  assert_non_null(cf_find_finding(entry, CF_FINDING_HOT_COLD));
  assert_non_null(split);
  assert_false(cf_fails_by_default(split));
  assert_int_equal(split->split->form, CF_SPLIT_ARRAY);
  assert_int_equal(split->split->hot_bytes, 24);
  assert_int_equal(split->split->cold_bytes, 240);
  assert_true(split->split->suits_first_use);
  assert_int_equal(split->bytes_saving, -OBJECTS * 8);
  assert_near(entry->avoidable_misses, (double)entry->misses * (1 - 24.0 / 128));
}

WORKLOAD_TEST(a_split_does_not_save_the_links_of_containers) {
  enum { NODES = OBJECTS / 10, NODE_BYTES = 304 };
  uint32_t star = sweep_ends(workload);
  struct cf_struct_census census = *workload->profile.structs[star].census;
  struct cf_allocation_site sites[] = {census.sites[0],
                                       {.place = census.sites[0].place,
                                        .allocator = "std::map",
                                        .kind = CF_ALLOCATED_BY_CONTAINER,
                                        .use = {NODES, NODES, 0, (uint64_t)NODES * NODE_BYTES, 0}}};
  census.sites = sites;
  census.site_count = CF_LENGTH(sites);
  census.peak.objects += NODES;
  census.peak.bytes += sites[1].use.bytes;
  census.at_heap_peak = census.peak;
  workload->profile.structs[star].census = &census;
  const struct cf_finding *split = cf_find_finding(advice_for(workload, star), CF_FINDING_SPLIT);
  assert_near(-split->bytes_saving, (OBJECTS + NODES) * 8);
}

WORKLOAD_TEST(a_split_of_single_objects_keeps_their_room_from_a_later_phase) {
  uint32_t star = sweep_ends(workload);
  struct cf_struct *record = &workload->profile.structs[star];
  allocate(workload, star, ALONE, 0);
  struct cf_struct_census census = *record->census;
  census.unfreed_heap_bytes = 2 * census.peak.bytes;
  record->census = &census;
  const struct cf_finding *split = cf_find_finding(advice_for(workload, star), CF_FINDING_SPLIT);
  assert_near(-split->bytes_saving, census.peak.bytes + OBJECTS * 8);
}

WORKLOAD_TEST(a_split_honours_pins) {
  uint32_t star = sweep_ends(workload);
  pin(workload, star, CF_PIN_ORDER, 1, 3);
  const struct cf_finding *split = cf_find_finding(advice_for(workload, star), CF_FINDING_SPLIT);
  assert_true(!split || !split->field_count || (split->field_count == 1 && split->fields[0] == 2));
  pin(workload, star, CF_PIN_SIZE, 0, 3);
  const struct cf_struct_analysis *entry = advice_for(workload, star);
  assert_null(cf_find_finding(entry, CF_FINDING_SPLIT));
  assert_int_equal(entry->attempts[CF_FINDING_SPLIT].obstacle, CF_OBSTACLE_PINNED);
}

WORKLOAD_TEST(sweeps_of_one_field_each_call_for_an_array_per_field) {
  uint32_t row = ADD_STRUCT(workload, SCALAR(8), SCALAR(8), SCALAR(8), SCALAR(8));
  for (uint32_t i = 0; i < 4 * VISITS; i++)
    load_member(workload, row, element(workload, row, i % VISITS), i / VISITS);
  allocate(workload, row, IN_ONE_ARRAY, 0);
  const struct cf_struct_analysis *entry = advice_for(workload, row);
  const struct cf_finding *split = cf_find_finding(entry, CF_FINDING_SPLIT);
  assert_non_null(split);
  assert_null(split->split);
  assert_true(split->split_by_hand->suits_array_per_field);
  assert_near(split->avoidable_misses, (double)entry->misses * 3 / 4);
}

WORKLOAD_TEST(a_part_that_few_objects_use_can_wait_for_its_first_use) {
  uint32_t client = ADD_STRUCT(workload, SCALAR(8), CHARS(200), SCALAR(8));
  struct cf_field *fields = workload->profile.structs[client].fields;
  fields[0].counts[CF_USE_LOAD] = fields[2].counts[CF_USE_STORE] = OBJECTS;
  fields[1].counts[CF_USE_ESCAPE] = OBJECTS / 100;
  allocate(workload, client, ALONE, 0);
  const struct cf_finding *split = cf_find_finding(advice_for(workload, client), CF_FINDING_SPLIT);
  assert_non_null(split);
  assert_null(split->split);
  assert_int_equal(split->split_by_hand->hot_bytes, 24);
  assert_int_equal(split->bytes_saving, OBJECTS * (224 - 32) - OBJECTS / 100 * 208);
  fields[1].counts[CF_USE_ESCAPE] = OBJECTS / 2;
  assert_null(cf_find_finding(advice_for(workload, client), CF_FINDING_SPLIT));
}

WORKLOAD_TEST(a_name_goes_where_its_type_wants_it) {
  static const char *const cases[][2] = {
      {"long", "long x"},
      {"struct node *", "struct node *x"},
      {"char[8][2]", "char x[8][2]"},
      {"void (*)(int)", "void (*x)(int)"},
      {"int (*const[4])(char *)", "int (*const x[4])(char *)"},
      {"std::unique_ptr<int[], void (*)(int *)>", "std::unique_ptr<int[], void (*)(int *)> x"}};
  for (size_t i = 0; i < CF_LENGTH(cases); i++)
    assert_string_equal(cf_declaration(&workload->arena, cases[i][0], "x"), cases[i][1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cold_objects_shrink_by_the_allocators_size_classes),
      cmocka_unit_test(a_smaller_size_in_the_same_class_is_not_advised),
      cmocka_unit_test(objects_inside_others_count_too),
      cmocka_unit_test(a_holder_keeps_it_from_shrinking_only_with_a_pin_that_reaches_it),
      cmocka_unit_test(closing_holes_honours_any_pins_and_leaves_none_without),
      cmocka_unit_test(scattered_links_call_for_a_pool),
      cmocka_unit_test(a_pool_is_worth_it_where_malloc_takes_much_of_the_time),
      cmocka_unit_test(time_saved_in_malloc_leaves_the_waiting_to_later_changes),
      cmocka_unit_test(threads_that_keep_allocating_get_no_pool),
      cmocka_unit_test(objects_that_are_used_with_their_neighbours_get_no_pool),
      cmocka_unit_test(data_that_lies_far_away_already_is_no_reason_against_a_pool),
      cmocka_unit_test(objects_that_only_seem_scattered_are_left_with_the_reasons),
      cmocka_unit_test(elements_that_straddle_are_aligned_whatever_their_pins),
      cmocka_unit_test(aligned_elements_are_left),
      cmocka_unit_test(a_pinned_size_is_not_padded_to_a_line),
      cmocka_unit_test(a_split_comes_on_top_of_a_reorder),
      cmocka_unit_test(a_split_does_not_save_the_links_of_containers),
      cmocka_unit_test(a_split_of_single_objects_keeps_their_room_from_a_later_phase),
      cmocka_unit_test(a_split_honours_pins),
      cmocka_unit_test(sweeps_of_one_field_each_call_for_an_array_per_field),
      cmocka_unit_test(a_part_that_few_objects_use_can_wait_for_its_first_use),
      cmocka_unit_test(a_name_goes_where_its_type_wants_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
