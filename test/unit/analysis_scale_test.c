/* The largest programs that the exit report is meant for still get their advice. */
#include "analysis/analysis.h"

#include "support/numbers.h"
#include "unit.h"
#include "workload.h"

enum { SMALL_STRUCTS = 20000, WIDE_MEMBERS = 2000, HOT_MEMBERS = 40, ROUNDS = 3 };

static uint32_t hot_member(uint32_t number) { return number * (WIDE_MEMBERS / HOT_MEMBERS); }

/* Returns the wide struct. */
static uint32_t run_huge_program(struct workload *workload) {
  static struct member_shape shapes[WIDE_MEMBERS];
  for (uint32_t i = 0; i < WIDE_MEMBERS; i++)
    shapes[i] = SCALAR(1U << cf_random_below(&workload->random, 4));
  uint32_t wide = add_struct(workload, shapes, WIDE_MEMBERS);
  for (uint32_t i = 0; i < SMALL_STRUCTS; i++) {
    uint32_t small = ADD_STRUCT(workload, SCALAR(8), CHARS(50), SCALAR(2), CHARS(60), SCALAR(4));
    for (uint32_t round = 0; round < ROUNDS; round++) {
      load_member(workload, small, element(workload, small, round), 0);
      load_member(workload, small, element(workload, small, round), 4);
    }
    workload->profile.structs[small].fields[0].counts[CF_USE_STORE] = 1000;
    workload->profile.structs[small].fields[4].counts[CF_USE_STORE] = 1000;
    for (uint32_t number = 0; i % 4 == 0 && number < HOT_MEMBERS; number++)
      load_member(workload, wide, element(workload, wide, i), hot_member(number));
  }
  return wide;
}

/* The hot members fill up to 5 lines, where they had 40. A twentieth of that gain may be given up.
 */
static void assert_hot_members_packed(const struct cf_struct_analysis *wide) {
  bool is_used[WIDE_MEMBERS * 8 / 64] = {0};
  uint32_t lines = 0;
  for (uint32_t number = 0; number < HOT_MEMBERS; number++) {
    bool *line = &is_used[new_offset(wide, hot_member(number)) / 64];
    lines += !*line;
    *line = true;
  }
  assert_in_range(lines, 1, 6);
  assert_int_equal(wide->suggestion->size_bytes, wide->record->size_bytes);
}

TEST(twenty_thousand_structs_and_one_of_two_thousand_fields) {
  struct workload workload = {0};
  uint32_t wide = run_huge_program(&workload);
  const struct cf_analysis *analysis = analyse(&workload, NULL);
  assert_int_equal(analysis->basis, CF_BASIS_SAMPLES);
  assert_hot_members_packed(analysis_of(analysis, wide));

  workload.profile.burst_count = 0;
  analysis = analyse(&workload, NULL);
  assert_hot_members_packed(analysis_of(analysis, wide));
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    assert_non_null(analysis->structs[i].suggestion);
  cf_arena_release(&workload.arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(twenty_thousand_structs_and_one_of_two_thousand_fields),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
