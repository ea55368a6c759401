/* Which loads the sampler times, with a made-up clock. */
#include <stdint.h>

/* In place of the processor's file. Each reading takes one tick more than the one before. */
#define CF_COLLECT_SYSTEM_CPU_H
#define CF_KEEPS_REGISTERS
static uint64_t reading_count;
static void cf_cpu_fence(void) {}
static uint64_t cf_cpu_ticks_in_order(void) {
  reading_count++;
  return reading_count * (reading_count + 1) / 2;
}

#include "collect/sample/timed_loads.c" /* NOLINT(bugprone-suspicious-include): host-only code */
#include "unit.h"

atomic_bool cf_cpu_clock_is_off;

static _Alignas(64) const char memory[64 * 2 * TIMED_LOADS];

static int16_t step(int32_t offset_bytes, int32_t flags) {
  return (int16_t)(offset_bytes * (1 << CF_STEP_OFFSET_SHIFT) + flags);
}

static void hand_over(struct cf_load_timer *timer, struct cf_event *events, const int16_t *steps,
                      uint32_t count, const char *second_base) {
  __cachefrag_time_loads(events, events + count, steps, memory + 128, second_base,
                         (char *)timer + CF_LIMIT_ASKS_FOR_TIMING);
}

/* Returns how many batches of 1,000 events it takes, if they lie this far apart. */
static uint32_t warm(struct cf_load_timer *timer, uint64_t stride_bytes) {
  static struct cf_event events[1000];
  *timer = (struct cf_load_timer){0};
  reading_count = 0;
  cf_cpu_clock_is_off = false;
  for (uint32_t i = 0; i < CF_LENGTH(events); i++)
    events[i].address = i * stride_bytes;
  uint32_t count = 0;
  for (; !cf_timer_is_running(timer); count++)
    assert_int_equal(cf_timer_end_batch(timer, events, CF_LENGTH(events)), 0);
  return count;
}

TEST(timing_starts_once_the_cache_is_warm) {
  struct cf_load_timer timer;
  assert_int_equal(warm(&timer, 64), 1);
  assert_int_equal(warm(&timer, 1), WARMING_EVENTS / 1000);
}

TEST(only_marked_loads_of_new_lines_are_made) {
  struct cf_load_timer timer;
  warm(&timer, 64);
  struct cf_event events[4] = {0};
  /* A load from the second base would crash. */
  const int16_t steps[] = {step(8, CF_STEP_FROM_SECOND_BASE), step(-64, CF_STEP_MAY_BE_TIMED),
                           step(-56, CF_STEP_MAY_BE_TIMED), step(64, 0)};
  hand_over(&timer, events, steps, 4, NULL);
  assert_int_equal(events[1].size_bytes, 2 | 3 << CF_TIMING_BITS);
  assert_int_equal(events[0].size_bytes | events[2].size_bytes | events[3].size_bytes, 0);
  assert_int_equal(cf_timer_end_batch(&timer, events, 4), 1);
}

TEST(a_burst_times_a_bounded_number) {
  struct cf_load_timer timer;
  warm(&timer, 64);
  struct cf_event event = {0};
  const int16_t steps[] = {step(0, CF_STEP_FROM_SECOND_BASE | CF_STEP_MAY_BE_TIMED)};
  for (size_t offset = 0; offset < sizeof memory; offset += 64)
    hand_over(&timer, &event, steps, 1, memory + offset);
  assert_int_equal(cf_timer_end_batch(&timer, &event, 1), TIMED_LOADS);
  assert_false(cf_timer_is_running(&timer));
}

TEST(a_clock_that_was_turned_off_is_not_read) {
  struct cf_load_timer timer;
  warm(&timer, 64);
  cf_cpu_clock_is_off = true;
  hand_over(&timer, &(struct cf_event){0}, (int16_t[]){step(0, CF_STEP_MAY_BE_TIMED)}, 1, NULL);
  assert_int_equal(reading_count, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(timing_starts_once_the_cache_is_warm),
      cmocka_unit_test(only_marked_loads_of_new_lines_are_made),
      cmocka_unit_test(a_burst_times_a_bounded_number),
      cmocka_unit_test(a_clock_that_was_turned_off_is_not_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
