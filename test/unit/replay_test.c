/* What a replay makes of a new order, where it has time for few bursts or shuffles the sets. */
#include "analysis/replay/replay.h"

#include "unit.h"
#include "workload.h"

enum { FIRST, MIDDLE, LAST };
enum { VISITS_PER_BURST = 3000, PAGE_BYTES = 4096 };

static uint32_t add_node(struct workload *workload) {
  return ADD_STRUCT(workload, SCALAR(8), CHARS(112), SCALAR(8));
}

static void visit(struct workload *workload, uint32_t node, uint64_t object) {
  load_member(workload, node, object, FIRST);
  load_member(workload, node, object, LAST);
}

static struct cf_saving join_ends(struct cf_replay *replay, uint32_t node) {
  static const struct cf_placement placements[] = {{.member = FIRST, .offset_bits = 0},
                                                   {.member = LAST, .offset_bits = 64},
                                                   {.member = MIDDLE, .offset_bits = 128}};
  return cf_replay_try(replay, &(struct cf_change){.struct_index = node, .placements = placements});
}

WORKLOAD_TEST(a_short_replay_takes_the_bursts_that_miss) {
  uint32_t node = add_node(workload);
  for (uint32_t burst = 0; burst < 60; burst++)
    for (uint32_t i = 0; i < VISITS_PER_BURST; i++)
      visit(workload, node,
            burst % 10 == 3 ? random_element(workload, node) : element(workload, node, i % 40));
  const struct cf_trace *trace = trace_of(workload);
  struct cf_saving saving = join_ends(cf_replay_new(&workload->arena, trace, NULL, 1, 1), node);
  assert_near(saving.misses, trace->misses / 2);
  assert_true(saving.is_significant);
}

WORKLOAD_TEST(shuffling_drops_a_saving_that_comes_from_sharing_sets) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < 10 * VISITS_PER_BURST; i++)
    visit(workload, node, element(workload, node, 0) + (uint64_t)(i % 80) * PAGE_BYTES);
  const struct cf_trace *trace = trace_of(workload);
  struct cf_arena *arena = &workload->arena;
  assert_near(join_ends(cf_replay_new(arena, trace, NULL, 1, UINT32_MAX), node).misses,
              trace->misses / 2);
  assert_true(join_ends(cf_replay_with_shuffled_sets(arena, trace, 1, UINT32_MAX), node).misses <
              trace->misses / 10);
}

WORKLOAD_TEST(shuffling_keeps_a_saving_of_lines) {
  uint32_t node = add_node(workload);
  for (uint32_t i = 0; i < 10 * VISITS_PER_BURST; i++)
    visit(workload, node, random_element(workload, node));
  const struct cf_trace *trace = trace_of(workload);
  struct cf_replay *replay = cf_replay_with_shuffled_sets(&workload->arena, trace, 1, UINT32_MAX);
  assert_near(join_ends(replay, node).misses, trace->misses / 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_short_replay_takes_the_bursts_that_miss),
      cmocka_unit_test(shuffling_drops_a_saving_that_comes_from_sharing_sets),
      cmocka_unit_test(shuffling_keeps_a_saving_of_lines),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
