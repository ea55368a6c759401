#include "support/resample.h"

#include "unit.h"

TEST(few_items_stay_as_they_are) {
  double weights[] = {1, 200, 3};
  cf_resample(weights, 3, 3);
  assert_memory_equal(weights, ((double[]){1, 200, 3}), sizeof weights);
}

TEST(a_heavy_item_keeps_its_weight_and_takes_none_from_its_neighbours) {
  double weights[] = {1, 1, 1, 100, 1, 1, 1};
  cf_resample(weights, 7, 3);
  assert_memory_equal(weights, ((double[]){0, 3, 0, 100, 0, 3, 0}), sizeof weights);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(few_items_stay_as_they_are),
      cmocka_unit_test(a_heavy_item_keeps_its_weight_and_takes_none_from_its_neighbours),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
