/* The schedule and the kept bursts, driven as the sampler drives them but without a host. */
#include "collect/sampler_schedule.c" /* NOLINT(bugprone-suspicious-include): host-only code */
#include "collect/sampler_slots.c"    /* NOLINT(bugprone-suspicious-include) */
#include "unit.h"

#define BILLION UINT64_C(1000000000)

/* The bursts here hold no events, so a chunk needs only its header. */
static struct cf_burst_chunk chunks[CF_KEPT_BURSTS];
static uint32_t chunk_count;

void *cf_store_add(enum cf_chunk_kind kind, size_t payload_bytes, const void *content,
                   size_t content_bytes) {
  (void)payload_bytes, (void)content, (void)content_bytes;
  assert_int_equal(kind, CF_CHUNK_BURST);
  assert_in_range(chunk_count, 0, CF_KEPT_BURSTS - 1);
  return &chunks[chunk_count++];
}

static void start_run(uint64_t seed) {
  cf_slots_forget();
  memset(chunks, 0, sizeof chunks);
  chunk_count = 0;
  kept.random_state = ~seed;
}

static void keep_burst(struct cf_account *account, const struct cf_schedule *schedule,
                       uint32_t thread) {
  struct cf_burst_chunk header = {.start_ns = schedule->clock_ticks,
                                  .traced_work = CF_BURST_TICKS,
                                  .thread = thread,
                                  .round = schedule->round,
                                  .event_count = 1};
  cf_slots_keep(account, &header, (const uint8_t *)"");
}

/* A run in which the threads work equally hard. A burst's start time is the clock. */
static struct cf_schedule simulate(uint64_t run_ticks, uint32_t thread_count, uint64_t seed) {
  start_run(seed);
  struct cf_schedule schedule = {.random_state = seed};
  struct cf_account accounts[MAX_JOINED] = {0};
  while (schedule.clock_ticks < run_ticks) {
    bool is_due = cf_schedule_is_due(&schedule);
    if (is_due)
      cf_schedule_begin_round(&schedule, 100);
    for (uint32_t thread = 0; thread < thread_count; thread++) {
      uint64_t ticks = cf_schedule_allowance_ticks(&schedule, thread_count);
      if (is_due && cf_schedule_admit(&schedule, false)) {
        ticks = CF_BURST_TICKS;
        keep_burst(&accounts[thread], &schedule, thread);
      } else {
        cf_slots_credit(&accounts[thread], ticks);
      }
      schedule.clock_ticks += ticks;
    }
  }
  return schedule;
}

/* The share of the run that the kept bursts put between two shares of it. */
static double estimated_share(uint64_t run_ticks, double from, double to) {
  double ticks = 0;
  for (uint32_t i = 0; i < chunk_count; i++) {
    double at = (double)chunks[i].start_ns / (double)run_ticks;
    if (chunks[i].event_count && at >= from && at < to)
      ticks += (double)chunks[i].represented_work;
  }
  return ticks / (double)run_ticks;
}

TEST(the_rate_falls_as_a_run_grows) {
  assert_in_range(simulate(BILLION / 1000, 1, 0).round, 8, 14);
  assert_in_range(simulate(BILLION / 10, 1, 0).round, 35, 50);
  assert_in_range(simulate(BILLION, 1, 0).round, 90, 110);
  assert_in_range(simulate(1000 * BILLION, 1, 0).round, 700, 950);
}

TEST(the_kept_bursts_stand_for_the_whole_run_wherever_it_stops) {
  for (uint64_t run_ticks = 100000; run_ticks < 2000 * BILLION; run_ticks *= 7)
    for (uint32_t thread_count = 1; thread_count <= MAX_JOINED; thread_count *= 4) {
      uint64_t clock_ticks = simulate(run_ticks, thread_count, 0).clock_ticks;
      assert_float_equal(estimated_share(clock_ticks, 0, 1), 1, 1e-3);
    }
}

TEST(every_tenth_of_a_long_run_gets_its_share) {
  for (uint64_t run_ticks = BILLION; run_ticks < 2000 * BILLION; run_ticks *= 10) {
    simulate(run_ticks, 1, 0);
    for (int tenth = 0; tenth < 10; tenth++)
      assert_float_equal(estimated_share(run_ticks, tenth / 10.0, (tenth + 1) / 10.0), 0.1, 0.025);
  }
}

TEST(a_phase_shorter_than_the_spacing_is_estimated_without_bias) {
  enum { RUNS = 200 };
  double share = 0;
  for (uint64_t seed = 0; seed < RUNS; seed++) {
    simulate(20 * BILLION, 1, cf_mix(seed));
    share += estimated_share(20 * BILLION, 0.1, 0.105) / RUNS;
  }
  assert_float_equal(share, 0.005, 0.001);
}

/* A cycle that spends a tenth of its time in function 1, and the rest in three others. */
static uint32_t function_at(uint64_t clock_ticks) {
  uint64_t tenth = clock_ticks / 1234567 % 10;
  return 1 + (uint32_t)(tenth + 2) / 3;
}

static double estimated_share_of_first_function(uint64_t run_ticks, uint64_t seed) {
  enum { POLL_TICKS = 100000 };
  start_run(seed);
  struct cf_schedule schedule = {.random_state = seed};
  struct cf_account account = {0};
  while (schedule.clock_ticks < run_ticks)
    if (cf_schedule_is_due(&schedule)) {
      cf_schedule_begin_round(&schedule, 100);
      account.burst_function = function_at(schedule.clock_ticks);
      keep_burst(&account, &schedule, 0);
      schedule.clock_ticks += CF_BURST_TICKS;
    } else {
      schedule.clock_ticks += POLL_TICKS;
      cf_slots_credit_function(&account, function_at(schedule.clock_ticks), POLL_TICKS);
    }
  assert_float_equal(estimated_share(schedule.clock_ticks, 0, 1), 1, 1e-3);
  double ticks = 0;
  for (uint32_t i = 0; i < chunk_count; i++)
    if (chunks[i].event_count && function_at(chunks[i].start_ns) == 1)
      ticks += (double)chunks[i].represented_work;
  return ticks / (double)schedule.clock_ticks;
}

/* By the bursts alone, one standard error would be 0.035. */
TEST(a_recurring_phase_gets_its_true_share_however_many_bursts_hit_it) {
  for (uint64_t seed = 0; seed < 12; seed++)
    assert_float_equal(estimated_share_of_first_function(BILLION << seed % 3, cf_mix(seed)), 0.1,
                       0.01);
}

/* Of the second of two bursts, which both begin in a function that does much work. */
static uint64_t weight_after_moving_on(uint64_t batches_elsewhere) {
  enum { BUSY = 1, OTHER = 2, BATCHES = 10 };
  start_run(0);
  struct cf_account account = {.burst_function = BUSY};
  keep_burst(&account, &(struct cf_schedule){.round = 1}, 0);
  cf_slots_credit_function(&account, BUSY, BILLION);
  account.burst_function = BUSY;
  for (uint64_t batch = 0; batch < BATCHES; batch++)
    cf_note_batch(&account.stay, batch < BATCHES - batches_elsewhere ? BUSY : OTHER,
                  CF_BURST_TICKS / BATCHES);
  keep_burst(&account, &(struct cf_schedule){.round = 2}, 0);
  return chunks[1].represented_work;
}

TEST(a_burst_that_soon_moves_on_does_not_stand_for_the_function_where_it_began) {
  assert_int_equal(weight_after_moving_on(2), BILLION / 2 + CF_BURST_TICKS);
  assert_int_equal(weight_after_moving_on(8), CF_BURST_TICKS);
}

TEST(rounds_are_kept_whole) {
  simulate(100 * BILLION, 4, 0);
  for (uint32_t i = 0; i < chunk_count; i++) {
    uint32_t party_count = 0;
    for (uint32_t j = 0; j < chunk_count; j++)
      party_count += chunks[j].event_count && chunks[j].round == chunks[i].round;
    assert_int_equal(party_count, chunks[i].event_count ? 4 : 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_rate_falls_as_a_run_grows),
      cmocka_unit_test(the_kept_bursts_stand_for_the_whole_run_wherever_it_stops),
      cmocka_unit_test(every_tenth_of_a_long_run_gets_its_share),
      cmocka_unit_test(a_phase_shorter_than_the_spacing_is_estimated_without_bias),
      cmocka_unit_test(a_recurring_phase_gets_its_true_share_however_many_bursts_hit_it),
      cmocka_unit_test(a_burst_that_soon_moves_on_does_not_stand_for_the_function_where_it_began),
      cmocka_unit_test(rounds_are_kept_whole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
