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

/* The visits start all over the line, so that the model adds none of its own. */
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

static double best_total(struct cf_objective *objective, uint32_t *order, uint32_t fixed,
                         double best) {
  uint32_t count = objective->goal.constraints->group_count;
  if (fixed == count) {
    struct cf_evaluation evaluation = cf_evaluate(objective, order, best);
    return evaluation.is_usable ? CF_MIN(best, evaluation.total) : best;
  }
  for (uint32_t i = fixed; i < count; i++) {
    uint32_t chosen = order[i];
    order[i] = order[fixed];
    order[fixed] = chosen;
    best = best_total(objective, order, fixed + 1, best);
    order[fixed] = order[i];
    order[i] = chosen;
  }
  return best;
}

TEST(the_search_finds_the_cost_that_trying_every_order_finds) {
  uint32_t improved = 0;
  for (uint64_t seed = 0; seed < 90; seed++) {
    struct problem problem = {.random = seed};
    uint32_t count = 3 + seed % 6;
    make_random_struct(&problem, count, false);
    make_random_visits(&problem, LINE_BYTES);
    set_goal(&problem, LINE_BYTES);
    problem.goal.ignores_moves = true;
    struct cf_search_result result = cf_search(&problem.arena, &problem.goal, INSTRUCTIONS);

    uint32_t order[] = {0, 1, 2, 3, 4, 5, 6, 7};
    struct cf_objective objective = cf_objective_new(&problem.arena, &problem.goal);
    double best = best_total(&objective, order, 0, DBL_MAX);
    for (uint32_t i = 0; result.layout && i < count; i++)
      order[i] = result.layout->placements[i].member;
    assert_float_equal(cf_evaluate(&objective, order, DBL_MAX).total, best, 0.1);
    improved += result.layout != NULL;
    cf_arena_release(&problem.arena);
  }
  assert_true(improved > 45);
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
  for (uint32_t i = 0; i < count; i++)
    problem->record.fields[i].counts[CF_USE_LOAD] = used >> i & 1 ? 1000 : 0;
  problem->visits = cf_visits_from_counts(&problem->arena, &problem->record, LINE_BYTES);
  set_goal(problem, LINE_BYTES);
  problem->goal.pairs = pair;
  problem->goal.pair_count = pair ? 1 : 0;
  struct cf_suggestion *layout = cf_search(&problem->arena, &problem->goal, INSTRUCTIONS).layout;
  return layout ? layout->placements : NULL;
}

TEST(one_move_is_preferred_where_one_will_do) {
  struct problem problem = {0};
  struct member_shape shapes[] = {SCALAR(8), CHARS(24), CHARS(32), CHARS(16), CHARS(40), SCALAR(8)};
  const struct cf_placement *placements = search_for(&problem, shapes, 6, 0x21, NULL);
  assert_non_null(placements);
  uint32_t next_cold = 1;
  for (uint32_t i = 0; i < 6; i++)
    if (placements[i].member % 5)
      assert_int_equal(placements[i].member, next_cold++);
  assert_true(placements[1].member == 5 || placements[4].member == 0);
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
      cmocka_unit_test(the_search_finds_the_cost_that_trying_every_order_finds),
      cmocka_unit_test(every_result_honours_the_pins_and_keeps_the_size),
      cmocka_unit_test(one_move_is_preferred_where_one_will_do),
      cmocka_unit_test(members_that_threads_keep_apart_stay_apart),
      cmocka_unit_test(runs_of_bit_fields_are_never_joined),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
