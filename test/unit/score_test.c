#include "profile/score.h"

#include "support/numbers.h"
#include "unit.h"
#include "workload.h"

TEST(logarithm_rounds_down) {
  assert_int_equal(cf_floor_log2(0), 0);
  assert_int_equal(cf_floor_log2(1), 0);
  for (uint32_t bits = 2; bits < 64; bits++) {
    assert_int_equal(cf_floor_log2((UINT64_C(1) << bits) - 1), bits - 1);
    assert_int_equal(cf_floor_log2(UINT64_C(1) << bits), bits);
  }
}

TEST(close_counts_score_nothing) {
  assert_int_equal(cf_pair_score(0, 0), 0);
  assert_int_equal(cf_pair_score(3, 0), 0);
  assert_int_equal(cf_pair_score(1000, 1000), 0);
  assert_int_equal(cf_pair_score(1000, 251), 0);
}

TEST(far_counts_score_by_the_higher) {
  assert_int_equal(cf_pair_score(1000, 250), 1000);
  assert_int_equal(cf_pair_score(125, 1000), 2000);
  assert_int_equal(cf_pair_score(0, 4000000), 20 * 4000000);
  assert_int_equal(cf_pair_score(UINT64_MAX / 2, 0), UINT64_MAX);
}

TEST(a_struct_sums_its_pairs_and_a_union_is_one_field) {
  struct cf_arena arena = {0};
  struct member_shape shapes[] = {SCALAR(8), SCALAR(8), SCALAR(8), SCALAR(8)};
  struct cf_struct record = make_struct(&arena, shapes, 4);
  record.fields[0].counts[CF_USE_LOAD] = 1000;
  record.fields[0].counts[CF_USE_STORE] = 20;
  record.fields[0].counts[CF_USE_ESCAPE] = 4;
  record.fields[2].counts[CF_USE_LOAD] = 1024;
  assert_int_equal(cf_difference_score(&record), 3 * 9 * 1024);
  record.fields[2].score_group = record.fields[1].score_group;
  assert_int_equal(cf_difference_score(&record), 9 * 1024);
  record.fields[0].counts[CF_USE_LOAD] = UINT64_MAX;
  assert_int_equal(cf_difference_score(&record), UINT64_MAX);
  cf_arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(logarithm_rounds_down),
      cmocka_unit_test(close_counts_score_nothing),
      cmocka_unit_test(far_counts_score_by_the_higher),
      cmocka_unit_test(a_struct_sums_its_pairs_and_a_union_is_one_field),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
