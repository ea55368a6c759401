/* The cost model against a plain count of lines, and the search against trying every order. */
#include "analysis/search/search.h"

#include "analysis/layout/layout.h"
#include "analysis/visits/counted_visits.h"
#include "support/numbers.h"
#include "unit.h"
#include "workload.h"

#include <float.h>

enum { MAX_MEMBERS = 24, LINE_BYTES = 64, MAX_PATTERNS = 256, INSTRUCTIONS = 100 * 1000 * 1000 };

struct problem {
  struct cf_arena arena;
  uint64_t random;
  struct cf_struct record;
  struct cf_visits visits;
  struct cf_constraints constraints;
  struct cf_goal goal;
};

static uint32_t below(struct problem *problem, uint32_t bound) {
  return cf_random_below(&problem->random, bound);
}

static void make_random_struct(struct problem *problem, uint32_t count, bool has_bit_fields) {
  struct member_shape shapes[MAX_MEMBERS];
  for (uint32_t i = 0; i < count; i++) {
    uint32_t choice = below(problem, has_bit_fields ? 8 : 6);
    if (choice < 4)
      shapes[i] = SCALAR(1U << choice);
    else
      shapes[i] = choice < 6 ? CHARS(1 + below(problem, 60)) : BITS(1 + below(problem, 20));
  }
  problem->record = make_struct(&problem->arena, shapes, count);
}

static void make_random_visits(struct problem *problem, uint32_t line_bytes) {
  struct cf_visits *visits = &problem->visits;
  *visits = cf_visits_new(&problem->arena, &problem->record);
  for (uint32_t patterns = 1 + below(problem, 4); patterns; patterns--) {
    uint8_t *uses = CF_NEW(&problem->arena, uint8_t, visits->piece_count);
    uint64_t members = cf_random(&problem->random);
    for (uint32_t i = 0; i < visits->piece_count; i++)
      if (members >> visits->pieces[i].member & 1)
        uses[i] = below(problem, 8) ? CF_PIECE_USED : CF_PIECE_CACHED;
    uint32_t phase = below(problem, 2) * 8;
    for (uint32_t offset = phase; offset < line_bytes; offset += 16)
      CF_APPEND(&problem->arena, visits->visits, visits->visit_count,
                (struct cf_visit){
                    .weight = 50 + below(problem, 50), .uses = uses, .line_offset_bytes = offset});
  }
}

static void set_goal(struct problem *problem, uint32_t line_bytes) {
  problem->constraints = cf_constraints_new(&problem->arena, &problem->record);
  problem->goal = (struct cf_goal){
      .constraints = &problem->constraints,
      .model = cf_cost_model_new(&problem->arena, &problem->visits, line_bytes, MAX_PATTERNS),
      .line_bytes = line_bytes};
}

static double count_lines(const struct problem *problem, const struct cf_suggestion *layout,
                          uint32_t line_bytes) {
  int64_t shifts[MAX_MEMBERS];
  for (uint32_t i = 0; i < problem->record.member_count; i++) {
    const struct cf_placement *placement = &layout->placements[i];
    shifts[placement->member] =
        (int64_t)(placement->offset_bits - problem->record.members[placement->member].offset_bits) /
        8;
  }
  double lines = 0;
  for (uint32_t index = 0; index < problem->visits.visit_count; index++) {
    const struct cf_visit *visit = &problem->visits.visits[index];
    uint64_t masks[CF_PIECE_CACHED + 1] = {0};
    for (uint32_t i = 0; i < problem->visits.piece_count; i++) {
      const struct cf_piece *piece = &problem->visits.pieces[i];
      for (uint32_t byte = piece->start_bytes; byte < piece->end_bytes; byte++)
        masks[visit->uses[i]] |=
            UINT64_C(1) << (visit->line_offset_bytes + byte + shifts[piece->member]) / line_bytes;
    }
    lines += visit->weight * __builtin_popcountll(masks[CF_PIECE_USED] & ~masks[CF_PIECE_CACHED]);
  }
  return lines;
}

TEST(the_cost_is_the_lines_that_are_used_and_not_cached) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    struct problem problem = {.random = seed};
    uint32_t line_bytes = 32U << seed % 3;
    make_random_struct(&problem, 2 + below(&problem, MAX_MEMBERS - 1), false);
    make_random_visits(&problem, line_bytes);
    set_goal(&problem, line_bytes);
    struct cf_suggestion *layout = cf_layout_present(&problem.arena, &problem.record);
    for (uint32_t i = 1; i < problem.record.member_count; i++) {
      uint32_t other = below(&problem, i + 1);
      layout->placements[i].member = layout->placements[other].member;
      layout->placements[other].member = i;
    }
    cf_layout_place(&problem.record, layout);
    assert_float_equal(cf_cost(problem.goal.model, layout->placements),
                       count_lines(&problem, layout, line_bytes), 0.1);
    cf_arena_release(&problem.arena);
  }
}

static uint32_t count_moves(const struct cf_placement *placements, uint32_t count) {
  uint32_t kept[MAX_MEMBERS]; /* the most members that keep their order and end with this one */
  uint32_t most = 0;
  for (uint32_t i = 0; i < count; i++) {
    kept[i] = 1;
    for (uint32_t j = 0; j < i; j++)
      if (placements[j].member < placements[i].member)
        kept[i] = CF_MAX(kept[i], kept[j] + 1);
    most = CF_MAX(most, kept[i]);
  }
  return count - most;
}

/* Raises `gains`, which is per number of moves, to the best of all orders. */
static void try_every_order(struct cf_objective *objective, uint32_t *order, uint32_t fixed,
                            double *gains) {
  uint32_t count = objective->goal.constraints->group_count;
  if (fixed == count) {
    struct cf_evaluation evaluation = cf_evaluate(objective, order, DBL_MAX);
    double *gain = &gains[count_moves(objective->layout->placements, count)];
    if (evaluation.is_usable)
      *gain = CF_MAX(*gain, objective->present_misses - evaluation.cost);
  }
  for (uint32_t i = fixed; i < count; i++) {
    uint32_t chosen = order[i];
    order[i] = order[fixed];
    order[fixed] = chosen;
    try_every_order(objective, order, fixed + 1, gains);
    order[fixed] = order[i];
    order[i] = chosen;
  }
}

TEST(no_order_with_fewer_moves_keeps_most_of_the_best_gain) {
  uint32_t improved = 0;
  uint32_t simplified = 0;
  for (uint64_t seed = 0; seed < 90; seed++) {
    struct problem problem = {.random = seed};
    uint32_t count = 3 + seed % 6;
    make_random_struct(&problem, count, false);
    make_random_visits(&problem, LINE_BYTES);
    set_goal(&problem, LINE_BYTES);
    struct cf_suggestion *layout =
        cf_search(&problem.arena, &problem.goal, INSTRUCTIONS / 4).layout;

    uint32_t order[] = {0, 1, 2, 3, 4, 5, 6, 7};
    double gains[CF_LENGTH(order)] = {0};
    struct cf_objective objective = cf_objective_new(&problem.arena, &problem.goal);
    try_every_order(&objective, order, 0, gains);
    uint32_t best = 0; /* where a move must save a thousandth of the misses */
    for (uint32_t moves = 1; moves < count; moves++)
      if (gains[moves] - gains[best] > (moves - best) * objective.present_misses / 1000)
        best = moves;
    uint32_t fewest = 0;
    while (gains[fewest] < 0.95 * gains[best])
      fewest++;

    for (uint32_t i = 0; layout && i < count; i++)
      order[i] = layout->placements[i].member;
    assert_true(objective.present_misses - cf_evaluate(&objective, order, DBL_MAX).cost >=
                0.949 * gains[best]);
    assert_int_equal(count_moves(objective.layout->placements, count), fewest);
    improved += layout != NULL;
    simplified += fewest < best;
    cf_arena_release(&problem.arena);
  }
  assert_true(improved > 45 && simplified > 0);
}

TEST(every_result_honours_the_pins_and_keeps_the_size) {
  uint32_t improved = 0;
  for (uint64_t seed = 0; seed < 300; seed++) {
    struct problem problem = {.random = seed};
    uint32_t count = 4 + below(&problem, MAX_MEMBERS - 3);
    make_random_struct(&problem, count, true);
    for (uint32_t pins = below(&problem, 5); pins; pins--) {
      uint32_t first = below(&problem, count - 3);
      enum cf_pin_kind kind = below(&problem, CF_PIN_KIND_COUNT);
      uint32_t last = kind == CF_PIN_LAST ? count - 1 : first + below(&problem, 4);
      add_pin(&problem.arena, &problem.record, kind, first, last);
    }
    make_random_visits(&problem, LINE_BYTES);
    set_goal(&problem, LINE_BYTES);
    struct cf_suggestion *layout =
        cf_search(&problem.arena, &problem.goal, INSTRUCTIONS / 100).layout;
    if (layout) {
      struct cf_placement searched[MAX_MEMBERS];
      memcpy(searched, layout->placements, count * sizeof *searched);
      cf_layout_place(&problem.record, layout);
      assert_memory_equal(searched, layout->placements, count * sizeof *searched);
      assert_int_equal(layout->size_bytes, problem.record.size_bytes);
      assert_true(cf_layout_honours_pins(&problem.arena, &problem.record, layout));
      improved++;
    }
    cf_arena_release(&problem.arena);
  }
  assert_true(improved > 150);
}

/* One kind of visit, on an object that starts on a line, which uses the members in the mask. */
static const struct cf_placement *search_for(struct problem *problem,
                                             const struct member_shape *shapes, uint32_t count,
                                             uint32_t used, const struct cf_member_pair *pair) {
  problem->record = make_struct(&problem->arena, shapes, count);
  problem->record.flags |= CF_STRUCT_CXX;
  for (uint32_t i = 0; i < count; i++)
    problem->record.fields[i].counts[CF_USE_LOAD] = used >> i & 1 ? 1000 : 0;
  problem->visits = cf_visits_from_counts(&problem->arena, &problem->record, LINE_BYTES);
  set_goal(problem, LINE_BYTES);
  problem->goal.pairs = pair;
  problem->goal.pair_count = pair ? 1 : 0;
  struct cf_suggestion *layout = cf_search(&problem->arena, &problem->goal, INSTRUCTIONS).layout;
  return layout ? layout->placements : NULL;
}

static void assert_order(const struct cf_placement *placements, const char *members) {
  char found[MAX_MEMBERS] = "";
  for (size_t i = 0; placements && members[i]; i++)
    found[i] = (char)('0' + placements[i].member);
  assert_string_equal(found, members);
}

TEST(one_move_is_preferred_and_it_takes_the_hot_members_to_the_front) {
  struct problem problem = {0};
  struct member_shape shapes[] = {SCALAR(8), CHARS(24), CHARS(32), CHARS(16), CHARS(40), SCALAR(8)};
  assert_order(search_for(&problem, shapes, 6, 0x21, NULL), "051234");
  cf_arena_release(&problem.arena);
}

TEST(a_move_that_needs_no_new_access_label_is_preferred) {
  struct problem problem = {0};
  struct member_shape shapes[] = {SCALAR(8), CHARS(64), SCALAR(8), CHARS(48)};
  assert_order(search_for(&problem, shapes, 4, 0x5, NULL), "0213");
  shapes[2].flags |= CF_MEMBER_PRIVATE;
  shapes[3].flags |= CF_MEMBER_PRIVATE;
  assert_order(search_for(&problem, shapes, 4, 0x5, NULL), "1023");
  /* Where no other move will do, a member still crosses. */
  shapes[1].flags |= CF_MEMBER_PROTECTED;
  assert_non_null(search_for(&problem, shapes, 4, 0x5, NULL));
  cf_arena_release(&problem.arena);
}

TEST(members_that_threads_keep_apart_stay_apart) {
  struct problem problem = {0};
  struct member_shape shapes[] = {SCALAR(8), CHARS(56), CHARS(56), SCALAR(8)};
  assert_non_null(search_for(&problem, shapes, 4, 0x9, NULL));
  assert_null(search_for(&problem, shapes, 4, 0x9, &(struct cf_member_pair){{0, 3}, 0}));
  cf_arena_release(&problem.arena);
}

TEST(runs_of_bit_fields_are_never_joined) {
  struct problem problem = {0};
  struct member_shape shapes[] = {BITS(3), BITS(2), CHARS(120), SCALAR(4), BITS(1)};
  const struct cf_placement *placements = search_for(&problem, shapes, 5, 0x13, NULL);
  assert_non_null(placements);
  for (uint32_t i = 0; i + 1 < 5; i++) {
    uint32_t next = placements[i + 1].member;
    assert_true(placements[i].member != 0 || next == 1);
    assert_false(placements[i].member == 1 && next == 4);
    assert_false(placements[i].member == 4 && next == 0);
  }
  cf_arena_release(&problem.arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_cost_is_the_lines_that_are_used_and_not_cached),
      cmocka_unit_test(no_order_with_fewer_moves_keeps_most_of_the_best_gain),
      cmocka_unit_test(every_result_honours_the_pins_and_keeps_the_size),
      cmocka_unit_test(one_move_is_preferred_and_it_takes_the_hot_members_to_the_front),
      cmocka_unit_test(a_move_that_needs_no_new_access_label_is_preferred),
      cmocka_unit_test(members_that_threads_keep_apart_stay_apart),
      cmocka_unit_test(runs_of_bit_fields_are_never_joined),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
