#include "cachefrag/measure/counters.h"

#include "unit.h"

#include <math.h>
#include <unistd.h>

/* A pipe stands in for the kernel, whose software events never take turns. */
static double read_back(uint64_t count, uint64_t enabled_ns, uint64_t running_ns) {
  uint64_t values[] = {count, enabled_ns, running_ns};
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  assert_int_equal(write(ends[1], values, sizeof values), sizeof values);
  double result = cf_read_counter(ends[0]);
  close(ends[0]);
  close(ends[1]);
  return result;
}

TEST(a_count_is_scaled_by_its_turn_on_the_hardware) {
  assert_true(read_back(1000, 80, 80) == 1000);
  assert_true(read_back(1000, 80, 20) == 4000);
}

TEST(a_counter_that_never_ran_has_no_count) {
  assert_true(isnan(read_back(0, 80, 0)));
  assert_true(isnan(cf_read_counter(-1)));
}

TEST(an_event_that_the_kernel_lacks_is_dropped_with_a_reason) {
  struct cf_arena arena = {0};
  struct cf_perf_events events = {{&(struct cf_perf_event){"unheard-of", 1, UINT32_MAX}}, 1};
  const char *reason = cf_drop_uncountable_events(&arena, &events);
  assert_int_equal(events.count, 0);
  assert_memory_equal(reason, "cannot count unheard-of: ", sizeof "cannot count unheard-of:");
  assert_null(cf_drop_uncountable_events(&arena, &events));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_count_is_scaled_by_its_turn_on_the_hardware),
      cmocka_unit_test(a_counter_that_never_ran_has_no_count),
      cmocka_unit_test(an_event_that_the_kernel_lacks_is_dropped_with_a_reason),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
