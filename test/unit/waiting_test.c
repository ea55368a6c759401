/* The model of waiting, on made-up workloads with made-up timings. No test reads a clock. */
#include "analysis/analysis.h"

#include "analysis/replay/replay.h"
#include "cachefrag_timing.h"
#include "support/numbers.h"
#include "unit.h"
#include "workload.h"

/* A tick is a nanosecond. */
enum { STEPS = 30000, HIT_TICKS = 30, UNTIMED = -1, FIRST = 0, THIRD = 2, LAST = 3 };

#define assert_between(value, least, most)                                                         \
  assert_float_equal((float)(value), (float)(((least) + (most)) / 2.0),                            \
                     (float)(((most) - (least)) / 2.0))

/* Its first and last members lie three lines apart. */
static uint32_t add_node(struct workload *workload) {
  return ADD_STRUCT(workload, SCALAR(8), CHARS(120), CHARS(120), SCALAR(8));
}

static void add_timed(struct workload *workload, struct cf_event event, uint16_t flags,
                      int latency_ns) {
  workload->profile.sites[event.site].size_bytes = 8;
  workload->profile.sites[event.site].flags = flags;
  event.size_bytes =
      latency_ns == UNTIMED ? 0 : (HIT_TICKS + latency_ns) | HIT_TICKS << CF_TIMING_BITS;
  add_event(workload, event);
}

static void load(struct workload *workload, uint32_t struct_index, uint64_t object, uint32_t member,
                 uint16_t flags, int latency_ns) {
  struct cf_field *field = &workload->profile.structs[struct_index].fields[member];
  uint32_t offset_bytes = (uint32_t)field->offset_bits / 8;
  field->counts[CF_USE_LOAD] += WORKLOAD_SCALE;
  add_timed(
      workload,
      make_event(workload, CF_SITE_LOAD, struct_index, offset_bytes, object + offset_bytes, 0),
      flags, latency_ns);
}

/* Visits nodes at random, and uses both ends of each. */
static uint32_t visit(struct workload *workload, uint16_t flags, int latency_ns) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < STEPS; i++) {
    uint64_t object = random_element(workload, node);
    load(workload, node, object, FIRST, flags, latency_ns);
    load(workload, node, object, LAST, flags, latency_ns);
  }
  return node;
}

/* Uses both ends of each of `count` nodes in turn, and finds every line prefetched. */
static uint32_t sweep(struct workload *workload, uint32_t count) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < 5 * STEPS; i++) {
    load(workload, node, element(workload, node, i % count), FIRST, CF_SITE_EARLY_ADDRESS, 0);
    load(workload, node, element(workload, node, i % count), LAST, CF_SITE_EARLY_ADDRESS, 0);
  }
  return node;
}

/* Says that the bursts from `first` on took this long for each access, and adds that to the run. */
static void set_pace(struct workload *workload, uint32_t first, double ns_per_access) {
  for (uint32_t i = first; i < workload->profile.burst_count; i++) {
    struct cf_burst_chunk *header = &workload->profile.bursts[i].header;
    header->end_ns = header->clock_ticks = 1000000;
    header->pace_before_ticks = header->pace_after_ticks = (uint32_t)(ns_per_access * CF_PACE_WORK);
    workload->process.user_ns += (uint64_t)(ns_per_access * (double)header->represented_work);
  }
}

static const struct cf_struct_analysis *analyse_one(struct workload *workload,
                                                    double ns_per_access) {
  set_pace(workload, 0, ns_per_access);
  const struct cf_analysis *analysis = analyse(workload, NULL);
  assert_int_equal(analysis->timing, CF_TIMING_MEASURED);
  return &analysis->structs[0];
}

WORKLOAD_TEST(a_chain_waits_once_for_each_object) {
  visit(workload, 0, 100);
  const struct cf_struct_analysis *node = analyse_one(workload, 100);
  assert_between(node->waits.share, 0.47, 0.52);
  assert_between(node->waits.served_by[CF_LEVEL_MEMORY], 0.99, 1.01);
  assert_between(node->waits.field_shares[FIRST], 0.47, 0.52);
  assert_int_equal(workload->profile.sites[node->waits.lines[0].site].place.line, 1);
  /* So an order that halves the misses saves no time. */
  assert_between(node->avoidable_misses, 0.45 * node->misses, 0.55 * node->misses);
  assert_between(cf_time_saving(node), 0, 0.02);
}

WORKLOAD_TEST(a_copy_waits_for_the_first_field_that_it_reads_in_each_line) {
  uint32_t node = ADD_STRUCT(workload, CHARS(40), CHARS(24), CHARS(40), CHARS(24));
  for (uint32_t i = 0; i < STEPS; i++) {
    uint64_t object = random_element(workload, node);
    workload->profile.structs[node].whole_loads += WORKLOAD_SCALE;
    add_event(workload, make_event(workload, CF_SITE_STORE, node, 0, object, 8));
    add_event(workload, make_event(workload, CF_SITE_LOAD, node, 40, object + 40, 88));
  }
  const struct cf_struct_analysis *entry = &analyse(workload, NULL)->structs[0];
  assert_true(entry->waits.field_shares[2] > 0);
  assert_true(entry->waits.field_shares[3] == 0);
}

/* Of 200 timed loads, this many took a microsecond, and the others no longer than a hit. */
static double share_with_slow_loads(struct workload *workload, uint32_t slow_count) {
  enum { FIRST_TIMED = 1000, TIMED = 200 };
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < 2 * STEPS; i++) {
    int latency_ns = i - FIRST_TIMED < slow_count ? 1000 : 0;
    load(workload, node, random_element(workload, node), FIRST, 0,
         i - FIRST_TIMED < TIMED ? latency_ns : UNTIMED);
  }
  return analyse_one(workload, 40)->waits.share;
}

WORKLOAD_TEST(one_load_that_was_held_up_is_not_typical) {
  assert_between(share_with_slow_loads(workload, 1), 0, 0.04);
}

WORKLOAD_TEST(a_few_slow_loads_are) {
  assert_between(share_with_slow_loads(workload, 4), 0.45, 0.55);
}

/* So many bursts leave room for only the start of each, and the timed loads come later. */
WORKLOAD_TEST(timings_count_even_where_a_burst_is_cut_short) {
  enum { BURSTS = 120, FIRST_TIMED = 4000, TIMED = 500 };
  uint32_t node = add_node(workload);
  while (workload->profile.burst_count < BURSTS)
    load(workload, node, element(workload, node, cf_random_below(&workload->random, 2000)), FIRST,
         0, workload->event_count - FIRST_TIMED < TIMED ? 100 : UNTIMED);
  const struct cf_struct_analysis *nodes = analyse_one(workload, 200);
  assert_between(nodes->waits.served_by[CF_LEVEL_MEMORY], 0.99, 1.01);
  assert_between(nodes->waits.share, 0.42, 0.52);
}

WORKLOAD_TEST(misses_at_early_addresses_overlap) {
  visit(workload, CF_SITE_EARLY_ADDRESS, 100);
  assert_between(analyse_one(workload, 100)->waits.share, 0.005, 0.05);
}

WORKLOAD_TEST(a_new_order_saves_time_where_overlapping_misses_set_the_pace) {
  visit(workload, CF_SITE_EARLY_ADDRESS, 100);
  const struct cf_struct_analysis *node = analyse_one(workload, 17);
  assert_between(node->waits.share, 0.9, 0.98);
  assert_between(cf_time_saving(node), 0.35, 0.55);
}

WORKLOAD_TEST(code_is_charged_no_more_than_it_took) {
  uint32_t node = visit(workload, 0, 100);
  set_pace(workload, 0, 25);
  workload->process.user_ns *= 4;
  assert_between(analysis_of(analyse(workload, NULL), node)->waits.share, 0.22, 0.25);
}

WORKLOAD_TEST(interrupted_loads_are_left_out) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < 2 * STEPS; i++)
    load(workload, node, random_element(workload, node), FIRST, 0, i % 50 ? 14 : 50000);
  const struct cf_struct_analysis *entry = analyse_one(workload, 100);
  assert_between(entry->waits.share, 0.11, 0.14);
  assert_between(entry->waits.served_by[CF_LEVEL_L3], 0.97, 1.01);
}

WORKLOAD_TEST(a_load_that_was_not_timed_is_like_the_others_of_its_struct) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < STEPS; i++) {
    load(workload, node, random_element(workload, node), FIRST, 0, 60);
    load(workload, node, random_element(workload, node), LAST, 0, UNTIMED);
  }
  const struct cf_struct_analysis *entry = analyse_one(workload, 200);
  assert_between(entry->waits.field_shares[LAST], 0.13, 0.16);
}

WORKLOAD_TEST(arithmetic_hides_a_sweep) {
  sweep(workload, 900);
  const struct cf_struct_analysis *node = analyse_one(workload, 5);
  assert_between(node->waits.served_by[CF_LEVEL_PREFETCHED], 0.97, 1.01);
  assert_non_null(node->suggestion);
  assert_between(node->waits.share, 0, 0.01);
  assert_between(cf_time_saving(node), 0, 0.01);
}

WORKLOAD_TEST(a_sweep_of_memory_waits_for_its_lines_though_they_are_prefetched) {
  sweep(workload, 1000000);
  const struct cf_struct_analysis *node = analyse_one(workload, 4);
  assert_between(node->waits.share, 0.8, 0.97);
  assert_between(cf_time_saving(node), 0.35, 0.55);
}

WORKLOAD_TEST(arithmetic_hides_a_sweep_of_memory_too) {
  sweep(workload, 1000000);
  assert_between(analyse_one(workload, 30)->waits.share, 0, 0.01);
}

static const struct cf_finding *order_of(const struct cf_struct_analysis *entry) {
  return cf_find_finding(entry, CF_FINDING_HOT_COLD);
}

/* Uses two neighbouring lines of each node in turn, which a new order makes one. */
static const struct cf_struct_analysis *sweep_pairs(struct workload *workload, uint32_t node_lines,
                                                    uint16_t flags, uint32_t first) {
  uint32_t node =
      ADD_STRUCT(workload, SCALAR(8), CHARS(56), SCALAR(8), CHARS(64 * node_lines - 72));
  for (uint32_t i = 0; i < 10 * STEPS; i++) {
    load(workload, node, element(workload, node, i), first, flags, 0);
    load(workload, node, element(workload, node, i), FIRST + THIRD - first, flags, 0);
  }
  const struct cf_struct_analysis *entry = analyse_one(workload, 3);
  assert_between(entry->waits.share, 0.8, 0.97);
  assert_between(order_of(entry)->avoidable_misses, 0.45 * entry->misses, 0.55 * entry->misses);
  return entry;
}

WORKLOAD_TEST(the_second_line_of_a_pair_saves_less_than_half) {
  const struct cf_struct_analysis *node = sweep_pairs(workload, 4, CF_SITE_EARLY_ADDRESS, FIRST);
  assert_between(order_of(node)->time_saving, 0.2, 0.3);
  assert_false(node->suggestion->may_slow_sweeps);
}

WORKLOAD_TEST(and_still_less_in_a_walk_along_pointers) {
  assert_between(order_of(sweep_pairs(workload, 4, 0, FIRST))->time_saving, 0.05, 0.15);
}

static void assert_order_saves_only_misses(const struct cf_struct_analysis *node) {
  assert_between(order_of(node)->time_saving, 0, 0.01);
  assert_true(node->suggestion->may_slow_sweeps);
}

WORKLOAD_TEST(a_sweep_fetches_the_single_lines_that_an_order_skips) {
  assert_order_saves_only_misses(sweep_pairs(workload, 2, CF_SITE_EARLY_ADDRESS, FIRST));
}

WORKLOAD_TEST(a_walk_along_pointers_fetches_two) {
  assert_order_saves_only_misses(sweep_pairs(workload, 3, 0, FIRST));
}

WORKLOAD_TEST(and_a_sweep_that_reads_each_object_back_to_front) {
  assert_order_saves_only_misses(sweep_pairs(workload, 2, CF_SITE_EARLY_ADDRESS, THIRD));
}

WORKLOAD_TEST(waiting_outside_structs_has_its_lines) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < STEPS; i++) {
    load(workload, node, random_element(workload, node), LAST, 0, 50);
    uint64_t address = random_element(workload, node) + (1 << 30);
    add_timed(workload, make_event(workload, CF_SITE_LOAD, CF_NONE, 0, address, 0), 0, 150);
  }
  set_pace(workload, 0, 200);
  const struct cf_waits_for *waits = &analyse(workload, NULL)->waits;
  assert_between(waits->share, 0.47, 0.52);
  assert_int_equal(waits->line_count, 2);
  assert_int_equal(waits->lines[0].struct_index, CF_NONE);
  assert_between(waits->lines[0].share, 0.35, 0.39);
  assert_int_equal(waits->lines[1].struct_index, node);
}

/* What the struct would save if its objects lay this much closer, with the same misses. */
static double saving_of_footprint(struct workload *workload, uint32_t struct_index, double share) {
  struct cf_arena *arena = &workload->arena;
  const struct cf_trace *trace = trace_of(workload);
  struct cf_replay *replay =
      cf_replay_new(arena, trace, cf_waiting_new(arena, trace), 1, UINT32_MAX);
  struct cf_change change = {.struct_index = struct_index, .footprint_share = share};
  double saving = cf_replay_try(replay, &change).time_share;
  cf_replay_keep(replay);
  assert_between(cf_replay_try(replay, &change).time_share, -1e-6, 1e-6);
  return saving;
}

WORKLOAD_TEST(a_smaller_footprint_brings_misses_nearer) {
  uint32_t node = visit(workload, 0, 100);
  set_pace(workload, 0, 100);
  assert_between(saving_of_footprint(workload, node, 1), -1e-6, 1e-6);
  assert_between(saving_of_footprint(workload, node, 0.5), 0.05, 0.3);
  assert_between(saving_of_footprint(workload, node, 0.01), 0.44, 0.5);
  assert_between(saving_of_footprint(workload, node, 2), -0.2, -0.02);
}

WORKLOAD_TEST(changes_have_a_price_without_timings) {
  uint32_t node = visit(workload, 0, UNTIMED);
  assert_int_equal(analyse(workload, NULL)->timing, CF_TIMING_ABSENT);
  assert_between(saving_of_footprint(workload, node, 0.01), 0.8, 0.97);
}

WORKLOAD_TEST(a_slow_clock_is_not_used) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < 2 * STEPS; i++) {
    struct cf_event event =
        make_event(workload, CF_SITE_LOAD, node, 0, random_element(workload, node), 0);
    workload->profile.sites[event.site].size_bytes = 8;
    event.size_bytes = 2000 | 2000 << CF_TIMING_BITS;
    add_event(workload, event);
  }
  set_pace(workload, 0, 100);
  assert_int_equal(analyse(workload, NULL)->timing, CF_TIMING_NO_CLOCK);
}

WORKLOAD_TEST(a_short_run_is_not_timed) {
  visit(workload, 0, 3);
  set_pace(workload, 0, 2);
  assert_int_equal(analyse(workload, NULL)->timing, CF_TIMING_TOO_SHORT);
  workload->process.user_ns = 50000000;
  assert_int_equal(analyse(workload, NULL)->timing, CF_TIMING_MEASURED);
  /* More bursts add more of the sampler's own time. */
  workload->process.precision = 8;
  assert_int_equal(analyse(workload, NULL)->timing, CF_TIMING_TOO_SHORT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_chain_waits_once_for_each_object),
      cmocka_unit_test(a_copy_waits_for_the_first_field_that_it_reads_in_each_line),
      cmocka_unit_test(one_load_that_was_held_up_is_not_typical),
      cmocka_unit_test(a_few_slow_loads_are),
      cmocka_unit_test(timings_count_even_where_a_burst_is_cut_short),
      cmocka_unit_test(misses_at_early_addresses_overlap),
      cmocka_unit_test(a_new_order_saves_time_where_overlapping_misses_set_the_pace),
      cmocka_unit_test(code_is_charged_no_more_than_it_took),
      cmocka_unit_test(interrupted_loads_are_left_out),
      cmocka_unit_test(a_load_that_was_not_timed_is_like_the_others_of_its_struct),
      cmocka_unit_test(arithmetic_hides_a_sweep),
      cmocka_unit_test(a_sweep_of_memory_waits_for_its_lines_though_they_are_prefetched),
      cmocka_unit_test(arithmetic_hides_a_sweep_of_memory_too),
      cmocka_unit_test(the_second_line_of_a_pair_saves_less_than_half),
      cmocka_unit_test(and_still_less_in_a_walk_along_pointers),
      cmocka_unit_test(a_sweep_fetches_the_single_lines_that_an_order_skips),
      cmocka_unit_test(a_walk_along_pointers_fetches_two),
      cmocka_unit_test(and_a_sweep_that_reads_each_object_back_to_front),
      cmocka_unit_test(waiting_outside_structs_has_its_lines),
      cmocka_unit_test(a_smaller_footprint_brings_misses_nearer),
      cmocka_unit_test(changes_have_a_price_without_timings),
      cmocka_unit_test(a_slow_clock_is_not_used),
      cmocka_unit_test(a_short_run_is_not_timed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
