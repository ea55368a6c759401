#include "analysis/layout/layout.h"
#include "analysis/sharing/conflict_log.h"
#include "analysis/sharing/padding.h"
#include "support/numbers.h"
#include "unit.h"

enum { LINE_BYTES = 64, MAX_MEMBERS = 12 };

/* ---- Overlap in time ---- */

#define BURST(awake, ready, start, end, idle)                                                      \
  ((struct cf_burst_chunk){.awake_ns = (awake),                                                    \
                           .ready_ns = (ready),                                                    \
                           .start_ns = (start),                                                    \
                           .end_ns = (end),                                                        \
                           .idle_ns = (idle)})

/* With a thread that woke at 400 and was sampled from 1000 to 2000. */
static enum cf_overlap overlap(struct cf_burst_chunk second) {
  struct cf_burst_chunk first = BURST(400, 1000, 1000, 2000, 0);
  assert_int_equal(cf_overlap_of(&first, &second), cf_overlap_of(&second, &first));
  return cf_overlap_of(&first, &second);
}

TEST(threads_overlap_unless_one_may_have_waited_for_the_other) {
  assert_int_equal(overlap(BURST(0, 1100, 1100, 2100, 0)), CF_OVERLAP_FULL);
  assert_int_equal(overlap(BURST(0, 1100, 1100, 5100, 0)), CF_OVERLAP_PARTIAL);
  assert_int_equal(overlap(BURST(2100, 1100, 1100, 2100, 100)), CF_OVERLAP_PARTIAL);
  assert_int_equal(overlap(BURST(2100, 1100, 1100, 2100, 600)), CF_OVERLAP_NONE);
  /* Preempted in mid-burst, and before it. */
  assert_int_equal(overlap(BURST(0, 500, 500, 3000, 1500)), CF_OVERLAP_PARTIAL);
  assert_int_equal(overlap(BURST(0, 500, 5000, 6000, 0)), CF_OVERLAP_PARTIAL);
  /* Preempted by the thread that it woke, and woken by it. */
  assert_int_equal(overlap(BURST(0, 300, 5000, 6000, 0)), CF_OVERLAP_NONE);
  assert_int_equal(overlap(BURST(5000, 5000, 5000, 6000, 0)), CF_OVERLAP_NONE);
}

/* ---- One line ---- */

struct costs {
  double false_misses, true_misses;
};

static void add_cost(void *context, const struct cf_invalidation *invalidation) {
  struct costs *costs = context;
  *(invalidation->is_true_sharing ? &costs->true_misses : &costs->false_misses) +=
      invalidation->misses;
}

#define RANGE(thread, offset, read_rate, write_rate)                                               \
  {.burst_index = (thread),                                                                        \
   .address = (offset),                                                                            \
   .size_bytes = 8,                                                                                \
   .reads = (read_rate),                                                                           \
   .writes = (write_rate),                                                                         \
   .intervals = 64}

/* Two threads that run together for 1000 units of work each. */
static struct costs judge(const struct cf_hot_range *ranges, size_t count) {
  struct cf_burst burst = {.header = {.end_ns = 100, .represented_work = 1000}};
  struct costs costs = {0};
  cf_find_invalidations(&(struct cf_round){{&burst, &burst}, .burst_count = 2}, ranges,
                        (uint32_t)count, add_cost, &costs);
  return costs;
}

#define JUDGE(...)                                                                                 \
  judge((struct cf_hot_range[]){__VA_ARGS__}, CF_LENGTH(((struct cf_hot_range[]){__VA_ARGS__})))

TEST(each_of_two_writers_misses_on_half_its_writes) {
  struct costs costs = JUDGE(RANGE(0, 0, 0, 1), RANGE(1, 8, 0, 1));
  assert_float_equal(costs.false_misses, 1000, 1e-3);
  assert_float_equal(costs.true_misses, 0, 0);
}

TEST(a_reader_misses_no_more_often_than_the_line_is_written) {
  assert_float_equal(JUDGE(RANGE(0, 0, 0, 0.01F), RANGE(1, 8, 1, 0)).false_misses, 10, 0.2);
}

TEST(reading_costs_nothing) {
  struct costs costs = JUDGE(RANGE(0, 0, 1, 0), RANGE(1, 0, 1, 0), RANGE(1, 8, 1, 0));
  assert_float_equal(costs.false_misses + costs.true_misses, 0, 0);
}

TEST(the_same_bytes_are_true_sharing) {
  struct costs costs = JUDGE(RANGE(0, 0, 0, 1), RANGE(1, 4, 0, 1));
  assert_float_equal(costs.false_misses, 0, 0);
  assert_float_equal(costs.true_misses, 1000, 1e-3);
}

TEST(fields_under_a_lock_on_their_line_are_not_falsely_shared) {
  struct costs costs = JUDGE(RANGE(0, 0, 0.2F, 0.2F), RANGE(0, 8, 0.1F, 0.1F),
                             RANGE(1, 0, 0.2F, 0.2F), RANGE(1, 16, 0.1F, 0.1F));
  assert_float_equal(costs.false_misses, 0, 0);
}

TEST(a_reply_to_a_request_is_a_hand_over) {
  struct costs costs =
      JUDGE(RANGE(0, 0, 0, 0.1F), RANGE(0, 8, 0.1F, 0), RANGE(1, 0, 0.1F, 0), RANGE(1, 8, 0, 0.1F));
  assert_float_equal(costs.false_misses, 0, 0);
}

TEST(the_two_ends_of_a_ring_are_falsely_shared) {
  struct costs costs = JUDGE(RANGE(0, 0, 0.1F, 0.1F), RANGE(0, 8, 0.1F, 0), RANGE(1, 0, 0.1F, 0),
                             RANGE(1, 8, 0.1F, 0.1F));
  assert_true(costs.false_misses > 0);
  assert_float_equal(costs.true_misses, 0, 0);
}

TEST(a_rare_look_at_another_threads_field_hides_nothing) {
  assert_true(JUDGE(RANGE(0, 0, 0, 1), RANGE(1, 0, 0.01F, 0), RANGE(1, 8, 0, 1)).false_misses >
              900);
}

/* ---- Hand-overs ---- */

enum { MAX_ROUNDS = 2, FLAG_ADDRESS = 4096 };

/* A round in whose bursts each of two threads writes its own number, on one line. */
struct meeting {
  struct cf_burst_chunk bursts[2];
  uint32_t process;
  uint64_t spun_on; /* by the second thread */
};

static void log_invalidation(void *context, const struct cf_invalidation *invalidation) {
  void **log_and_round = context;
  cf_conflict_log_add(log_and_round[0], log_and_round[1], invalidation);
}

static bool is_found(const struct meeting *meetings, size_t count) {
  struct cf_arena arena = {0};
  struct cf_site site = {.struct_index = CF_NONE, .variable = "counts"};
  struct cf_profile profile = {.sites = &site, .site_count = 1};
  struct cf_conflict_log *log = cf_conflict_log_new(&arena, &profile);
  struct cf_hot_range ranges[] = {RANGE(0, 0, 0, 1), RANGE(1, 8, 0, 1)};
  struct cf_burst bursts[MAX_ROUNDS][2];
  struct cf_round rounds[MAX_ROUNDS];
  for (size_t i = 0; i < count; i++) {
    for (uint32_t thread = 0; thread < 2; thread++) {
      struct cf_burst *burst = &bursts[i][thread];
      *burst = (struct cf_burst){meetings[i].bursts[thread], .process = meetings[i].process};
      burst->header.thread = thread;
      burst->header.represented_work = 1000000;
      ranges[thread].object.struct_index = CF_NONE;
      cf_conflict_log_add_burst(
          log, burst, (struct cf_spin_flags){.spun_on = thread ? meetings[i].spun_on : 0});
    }
    rounds[i] = (struct cf_round){{&bursts[i][0], &bursts[i][1]}, .burst_count = 2};
    cf_find_invalidations(&rounds[i], ranges, 2, log_invalidation, (void *[]){log, &rounds[i]});
  }
  bool has_conflict =
      cf_conflict_log_sum_up(&arena, log, (struct cf_sharing_summary){0}).conflict_count > 0;
  cf_arena_release(&arena);
  return has_conflict;
}

#define IS_FOUND(...)                                                                              \
  is_found((struct meeting[]){__VA_ARGS__}, CF_LENGTH(((struct meeting[]){__VA_ARGS__})))
/* Of a thread that has been runnable all along. */
#define SPAN(start, end, idle) {.start_ns = (start), .end_ns = (end), .idle_ns = (idle)}

TEST(one_round_is_enough_only_if_neither_thread_can_have_waited) {
  assert_true(IS_FOUND({.bursts = {SPAN(100, 700, 0), SPAN(120, 750, 0)}}));
  /* The first ends its work while the second is at the very start of its burst. */
  assert_false(IS_FOUND({.bursts = {SPAN(100, 220, 0), SPAN(120, 750, 0)}}));
  /* It stalls after the hand-over, to a thread that spun or slept. */
  assert_false(IS_FOUND({{SPAN(100, 700, 0), SPAN(120, 750, 0)}, .spun_on = FLAG_ADDRESS}));
  assert_false(
      IS_FOUND({.bursts = {SPAN(100, 700, 0), {.start_ns = 150, .end_ns = 750, .awake_ns = 140}}}));
}

TEST(two_rounds_are_enough_only_if_the_uses_alternate) {
  assert_true(IS_FOUND({.bursts = {SPAN(100, 200, 0), SPAN(300, 400, 0)}},
                       {.bursts = {SPAN(500, 600, 0), SPAN(700, 800, 0)}}));
  /* The second thread is preempted in its first burst until the other is done. */
  assert_false(IS_FOUND({.bursts = {SPAN(100, 200, 0), SPAN(300, 700, 300)}},
                        {.bursts = {SPAN(500, 600, 0), SPAN(710, 800, 0)}}));
}

TEST(hand_overs_in_several_processes_do_not_add_up_to_sharing) {
  assert_false(IS_FOUND({{SPAN(100, 200, 0), SPAN(300, 400, 0)}, .process = 0},
                        {{SPAN(500, 600, 0), SPAN(700, 800, 0)}, .process = 1}));
}

/* ---- Padding ---- */

static struct cf_struct make_struct(struct cf_arena *arena, const uint32_t *sizes_bytes,
                                    uint32_t count) {
  struct cf_struct record = {
      .members = CF_NEW(arena, struct cf_member, count), .member_count = count, .align_bytes = 1};
  uint64_t end_bytes = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t align_bytes = CF_MIN(sizes_bytes[i], 8);
    uint64_t offset_bytes = cf_round_up(end_bytes, align_bytes);
    record.members[i] = (struct cf_member){.offset_bits = offset_bytes * 8,
                                           .size_bits = sizes_bytes[i] * 8ULL,
                                           .align_bytes = align_bytes};
    end_bytes = offset_bytes + sizes_bytes[i];
    record.align_bytes = CF_MAX(record.align_bytes, align_bytes);
  }
  record.size_bytes = cf_round_up(end_bytes, record.align_bytes);
  return record;
}

static struct cf_suggestion *part(struct cf_arena *arena, const struct cf_struct *record,
                                  const struct cf_member_pair *pairs, uint32_t count) {
  return cf_separate_members(arena, record, cf_layout_present(arena, record), pairs, count,
                             LINE_BYTES);
}

static bool ever_share_line(const struct cf_struct *record, const struct cf_suggestion *layout,
                            const struct cf_member_pair *pair) {
  for (uint64_t base = 0; base < LINE_BYTES; base += record->align_bytes) {
    uint64_t taken_lines = 0;
    for (uint32_t i = 0; i < record->member_count; i++) {
      const struct cf_placement *placement = &layout->placements[i];
      if (placement->member != pair->members[0] && placement->member != pair->members[1])
        continue;
      uint64_t lines = 0;
      for (uint64_t byte = 0; byte < record->members[placement->member].size_bits / 8; byte++)
        lines |= UINT64_C(1) << (base + placement->offset_bits / 8 + byte) / LINE_BYTES;
      if (taken_lines & lines)
        return true;
      taken_lines |= lines;
    }
  }
  return false;
}

TEST(separated_members_share_no_line_wherever_the_object_starts) {
  uint64_t seed = 1;
  for (int trial = 0; trial < 300; trial++) {
    struct cf_arena arena = {0};
    uint32_t sizes_bytes[MAX_MEMBERS];
    uint32_t count = 2 + cf_random_below(&seed, MAX_MEMBERS - 1);
    for (uint32_t i = 0; i < count; i++)
      sizes_bytes[i] = 1U << cf_random_below(&seed, 7);
    struct cf_struct record = make_struct(&arena, sizes_bytes, count);
    struct cf_member_pair pairs[6];
    for (size_t i = 0; i < CF_LENGTH(pairs); i++) {
      uint32_t second = 1 + cf_random_below(&seed, count - 1);
      pairs[i] = (struct cf_member_pair){{cf_random_below(&seed, second), second}, i % 2};
    }
    const struct cf_suggestion *layout = part(&arena, &record, pairs, CF_LENGTH(pairs));
    assert_non_null(layout);
    for (const struct cf_member_pair *pair = pairs; pair < pairs + CF_LENGTH(pairs); pair++)
      if (pair->misses || !ever_share_line(&record, cf_layout_present(&arena, &record), pair))
        assert_false(ever_share_line(&record, layout, pair));
    cf_arena_release(&arena);
  }
}

TEST(one_threads_members_are_grouped_to_need_one_gap) {
  struct cf_arena arena = {0};
  struct cf_struct record = make_struct(&arena, (uint32_t[]){8, 8, 8, 8}, 4);
  const struct cf_member_pair pairs[] = {{{0, 1}, 1}, {{0, 3}, 1}, {{1, 2}, 1}, {{2, 3}, 1}};
  assert_int_equal(part(&arena, &record, pairs, CF_LENGTH(pairs))->size_bytes, 88);
  cf_arena_release(&arena);
}

TEST(idle_members_serve_as_padding) {
  struct cf_arena arena = {0};
  struct cf_struct record = make_struct(&arena, (uint32_t[]){8, 8, 64}, 3);
  assert_int_equal(part(&arena, &record, &(struct cf_member_pair){{0, 1}, 1}, 1)->size_bytes, 80);
  cf_arena_release(&arena);
}

TEST(a_pinned_struct_gets_no_padding) {
  struct cf_arena arena = {0};
  struct cf_struct record = make_struct(&arena, (uint32_t[]){8, 8}, 2);
  record.pins = &(struct cf_pin){.kind = CF_PIN_PREFIX, .last = 1};
  record.pin_count = 1;
  assert_null(part(&arena, &record, &(struct cf_member_pair){{0, 1}, 1}, 1));
  assert_null(cf_separate_objects(&arena, &record, cf_layout_present(&arena, &record),
                                  (bool[]){true, false}, true, LINE_BYTES));
  cf_arena_release(&arena);
}

TEST(elements_grow_just_enough) {
  struct cf_arena arena = {0};
  struct cf_struct record = make_struct(&arena, (uint32_t[]){8, 8, 8}, 3);
  const struct cf_suggestion *present = cf_layout_present(&arena, &record);
  const bool is_shared[] = {false, true, false};
  assert_int_equal(
      cf_separate_objects(&arena, &record, present, is_shared, true, LINE_BYTES)->size_bytes, 64);
  assert_int_equal(
      cf_separate_objects(&arena, &record, present, is_shared, false, LINE_BYTES)->size_bytes, 72);
  cf_arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_overlap_unless_one_may_have_waited_for_the_other),
      cmocka_unit_test(each_of_two_writers_misses_on_half_its_writes),
      cmocka_unit_test(a_reader_misses_no_more_often_than_the_line_is_written),
      cmocka_unit_test(reading_costs_nothing),
      cmocka_unit_test(the_same_bytes_are_true_sharing),
      cmocka_unit_test(fields_under_a_lock_on_their_line_are_not_falsely_shared),
      cmocka_unit_test(a_reply_to_a_request_is_a_hand_over),
      cmocka_unit_test(the_two_ends_of_a_ring_are_falsely_shared),
      cmocka_unit_test(a_rare_look_at_another_threads_field_hides_nothing),
      cmocka_unit_test(one_round_is_enough_only_if_neither_thread_can_have_waited),
      cmocka_unit_test(two_rounds_are_enough_only_if_the_uses_alternate),
      cmocka_unit_test(hand_overs_in_several_processes_do_not_add_up_to_sharing),
      cmocka_unit_test(separated_members_share_no_line_wherever_the_object_starts),
      cmocka_unit_test(one_threads_members_are_grouped_to_need_one_gap),
      cmocka_unit_test(idle_members_serve_as_padding),
      cmocka_unit_test(a_pinned_struct_gets_no_padding),
      cmocka_unit_test(elements_grow_just_enough),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
