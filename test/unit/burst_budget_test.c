/* Drawing a bounded sample from the bursts of many processes. */
#include "profile/read/burst_budget.h"
#include "support/numbers.h"
#include "unit.h"

enum { BURST_BYTES = 1000, HELD_BURST_BYTES = sizeof(struct cf_burst) + BURST_BYTES };

static struct cf_arena arena;

struct shape {
  uint32_t round_count, thread_count;
  uint64_t burst_work;
  uint64_t shared_file; /* or 0 */
  uint32_t other_bytes;
};

static struct cf_burst_budget budget_for(uint32_t burst_count) {
  return (struct cf_burst_budget){.scratch = &arena,
                                  .limit_bytes = (uint64_t)burst_count * HELD_BURST_BYTES};
}

/* Each burst's events start with its round. */
static void add(struct cf_burst_budget *budget, uint32_t process, struct shape shape) {
  struct cf_arena memory = {0};
  struct cf_region_chunk region = {.kind = CF_REGION_SHARED, .inode = shape.shared_file};
  struct cf_saved_process saved = {.regions = &region, .region_count = shape.shared_file != 0};
  for (uint32_t round = 0; round < shape.round_count; round++)
    for (uint32_t thread = 0; thread < shape.thread_count; thread++) {
      uint8_t *encoded = CF_NEW(&memory, uint8_t, BURST_BYTES);
      encoded[0] = (uint8_t)round;
      CF_APPEND(&memory, saved.bursts, saved.burst_count,
                (struct cf_burst){.header = {.represented_work = shape.burst_work,
                                             .thread = thread,
                                             .round = round,
                                             .encoded_bytes = BURST_BYTES},
                                  .encoded = encoded});
    }
  struct cf_chunk_span other = {CF_NEW(&memory, char, shape.other_bytes), shape.other_bytes};
  cf_budget_add(budget, process, &saved, other, &memory);
}

static uint64_t work_of(const struct cf_drawn_process *drawn) {
  uint64_t work = 0;
  for (uint32_t i = 0; i < drawn->burst_count; i++)
    work += drawn->bursts[i].header.represented_work;
  return work;
}

TEST(what_fits_stays_as_it_is) {
  struct cf_burst_budget budget = budget_for(30);
  add(&budget, 0, (struct shape){10, 2, 7, 0, 0});
  add(&budget, 1, (struct shape){10, 1, 0, 0, 0});
  uint32_t count = 0;
  const struct cf_drawn_process *drawn = cf_budget_finish(&budget, &arena, &count);
  assert_int_equal(count, 2);
  assert_int_equal(drawn[0].burst_count, 20);
  assert_int_equal(work_of(&drawn[0]), 140);
  assert_int_equal(drawn[1].burst_count, 10);
  assert_int_equal(work_of(&drawn[1]), 0);
}

TEST(many_processes_stay_within_the_limit_and_keep_their_work) {
  enum { PROCESSES = 5000, BUSIEST = 123, BUSIEST_WORK = 1000000 };
  struct cf_burst_budget budget = budget_for(500);
  uint64_t work = 0;
  for (uint32_t process = 0; process < PROCESSES; process++) {
    uint64_t own_work = process == BUSIEST ? BUSIEST_WORK : 1000 + process % 500;
    add(&budget, process, (struct shape){1, 1, own_work, 0, 300});
    work += own_work;
  }
  uint32_t count = 0;
  const struct cf_drawn_process *drawn = cf_budget_finish(&budget, &arena, &count);
  uint64_t kept_work = 0;
  uint64_t busiest_work = 0;
  for (uint32_t i = 0; i < count; i++) {
    assert_true(i == 0 || drawn[i - 1].process < drawn[i].process);
    assert_int_equal(drawn[i].bursts->process, drawn[i].process);
    kept_work += work_of(&drawn[i]);
    busiest_work += drawn[i].process == BUSIEST ? work_of(&drawn[i]) : 0;
  }
  assert_in_range((uint64_t)count * (HELD_BURST_BYTES + 300), budget.limit_bytes / 10 * 8,
                  budget.limit_bytes);
  assert_int_equal(busiest_work, BUSIEST_WORK);
  assert_in_range(kept_work, work - count, work + count);
}

/* The first third of the processes does a fifth of the work, in many light bursts. */
TEST(each_kind_of_process_keeps_its_share_on_average) {
  enum { DRAWS = 40, PROCESSES = 90 };
  double light_share = 0;
  for (uint32_t draw = 0; draw < DRAWS; draw++) {
    struct cf_burst_budget budget = budget_for(100);
    for (uint32_t i = 0; i < PROCESSES; i++)
      add(&budget, i,
          i < PROCESSES / 3 ? (struct shape){16, 1, 1000 + draw, 0, 0}
                            : (struct shape){4, 1, UINT64_C(8) * (1000 + draw), 0, 0});
    uint32_t count = 0;
    const struct cf_drawn_process *drawn = cf_budget_finish(&budget, &arena, &count);
    for (uint32_t i = 0; i < count && drawn[i].process < PROCESSES / 3; i++)
      light_share += (double)work_of(&drawn[i]) / (2400.0 * (1000 + draw)) / DRAWS;
  }
  assert_in_range((uint64_t)(1000 * light_share), 175, 225);
}

TEST(a_rare_process_with_threads_keeps_whole_neighbouring_rounds_from_all_its_run) {
  enum { THREADED = 77, ROUNDS = 64, THREADS = 3 };
  struct cf_burst_budget budget = budget_for(120);
  for (uint32_t i = 0; i < 300; i++)
    add(&budget, i,
        i == THREADED ? (struct shape){ROUNDS, THREADS, 10, 0, 0}
                      : (struct shape){8, 1, 100000, 0, 0});
  uint32_t count = 0;
  const struct cf_drawn_process *drawn = cf_budget_finish(&budget, &arena, &count);
  while (count > 1 && drawn->process != THREADED)
    drawn++, count--;
  assert_int_equal(drawn->process, THREADED);
  assert_int_equal(drawn->burst_count, 16 * THREADS);
  assert_int_equal(work_of(drawn), ROUNDS * THREADS * 10);
  for (uint32_t i = 0; i < drawn->burst_count; i++) {
    const struct cf_burst *burst = &drawn->bursts[i];
    assert_int_equal(burst->header.thread, i % THREADS);
    assert_int_equal(burst->header.round % 2, i / THREADS % 2);
    assert_int_equal(burst->header.round / (ROUNDS / 4), i / (drawn->burst_count / 4));
    assert_int_equal(burst->encoded[0], burst->header.round);
  }
}

TEST(processes_that_map_one_file_are_kept_together) {
  enum { FILES = 200 };
  struct cf_burst_budget budget = budget_for(320);
  for (uint32_t i = 0; i < 2 * FILES; i++)
    add(&budget, i, (struct shape){8, 1, 1000, 1 + i % FILES, 0});
  uint32_t count = 0;
  const struct cf_drawn_process *drawn = cf_budget_finish(&budget, &arena, &count);
  assert_in_range(count, 30, 40);
  for (uint32_t i = 0; i < count / 2; i++)
    assert_int_equal(drawn[count / 2 + i].process, drawn[i].process + FILES);
}

TEST(one_set_stays_however_low_the_limit) {
  struct cf_burst_budget budget = budget_for(1);
  for (uint32_t i = 0; i < 10; i++)
    add(&budget, i, (struct shape){8, 4, 1000, 0, 0});
  uint32_t count = 0;
  const struct cf_drawn_process *drawn = cf_budget_finish(&budget, &arena, &count);
  assert_int_equal(count, 1);
  assert_int_equal(work_of(drawn), 10 * 8 * 4 * 1000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_fits_stays_as_it_is),
      cmocka_unit_test(many_processes_stay_within_the_limit_and_keep_their_work),
      cmocka_unit_test(each_kind_of_process_keeps_its_share_on_average),
      cmocka_unit_test(
          a_rare_process_with_threads_keeps_whole_neighbouring_rounds_from_all_its_run),
      cmocka_unit_test(processes_that_map_one_file_are_kept_together),
      cmocka_unit_test(one_set_stays_however_low_the_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
