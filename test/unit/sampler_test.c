/* The schedule and the kept bursts, driven as the sampler drives them but without a host. */
#include "collect/sample/reservoir.c" /* NOLINT(bugprone-suspicious-include) */
#include "collect/sample/schedule.c"  /* NOLINT(bugprone-suspicious-include): host-only code */
#include "unit.h"

#define BILLION UINT64_C(1000000000)

/* The bursts here hold no events, so a chunk needs only its header. */
static struct cf_burst_chunk chunks[MAX_SLOTS];
static uint32_t chunk_count;

struct cf_options cf_options = {.precision = 1};

void *cf_store_add(enum cf_chunk_kind kind, size_t payload_bytes, const void *content,
                   size_t content_bytes) {
  (void)payload_bytes, (void)content, (void)content_bytes;
  assert_int_equal(kind, CF_CHUNK_BURST);
  assert_in_range(chunk_count, 0, slot_count() - 1);
  return &chunks[chunk_count++];
}

static void start_run(uint64_t seed) {
  cf_reservoir_after_fork();
  memset(chunks, 0, sizeof chunks);
  chunk_count = 0;
  reservoir.random_state = ~seed;
}

static void keep_burst(struct cf_attribution *attribution, const struct cf_schedule *schedule,
                       uint32_t thread) {
  struct cf_burst_chunk header = {.start_ns = schedule->total_work,
                                  .traced_work = CF_BURST_WORK,
                                  .thread = thread,
                                  .round = schedule->round,
                                  .event_count = 1};
  cf_reservoir_add_burst(attribution, &header, (const uint8_t *)"");
}

/* A run in which the threads work equally hard. A burst's start time is the total work. */
static struct cf_schedule simulate(uint64_t run_work, uint32_t thread_count, uint64_t seed) {
  start_run(seed);
  struct cf_schedule schedule = {.random_state = seed};
  struct cf_attribution attributions[CF_MAX_THREADS_PER_ROUND] = {0};
  while (schedule.total_work < run_work) {
    bool is_due = cf_schedule_is_due(&schedule);
    if (is_due)
      cf_schedule_begin_round(&schedule, 100 * cf_options.precision);
    for (uint32_t thread = 0; thread < thread_count; thread++) {
      uint64_t work = cf_schedule_max_pending_work(&schedule, thread_count);
      if (is_due && cf_schedule_admit(&schedule, false)) {
        work = CF_BURST_WORK;
        keep_burst(&attributions[thread], &schedule, thread);
      } else {
        cf_reservoir_add_work(&attributions[thread], work);
      }
      schedule.total_work += work;
    }
  }
  return schedule;
}

/* The share of the run that the kept bursts put between two shares of it. */
static double estimated_share(uint64_t run_work, double from, double to) {
  double work = 0;
  for (uint32_t i = 0; i < chunk_count; i++) {
    double at = (double)chunks[i].start_ns / (double)run_work;
    if (chunks[i].event_count && at >= from && at < to)
      work += (double)chunks[i].represented_work;
  }
  return work / (double)run_work;
}

TEST(the_rate_falls_as_a_run_grows) {
  assert_in_range(simulate(BILLION / 1000, 1, 0).round, 8, 14);
  assert_in_range(simulate(BILLION / 10, 1, 0).round, 35, 50);
  assert_in_range(simulate(BILLION, 1, 0).round, 90, 110);
  assert_in_range(simulate(1000 * BILLION, 1, 0).round, 700, 950);
}

TEST(the_kept_bursts_stand_for_the_whole_run_wherever_it_stops) {
  for (uint64_t run_work = 100000; run_work < 2000 * BILLION; run_work *= 7)
    for (uint32_t thread_count = 1; thread_count <= CF_MAX_THREADS_PER_ROUND; thread_count *= 4) {
      uint64_t total_work = simulate(run_work, thread_count, 0).total_work;
      assert_float_equal(estimated_share(total_work, 0, 1), 1, 1e-3);
    }
}

TEST(every_tenth_of_a_long_run_gets_its_share) {
  for (uint64_t run_work = BILLION; run_work < 2000 * BILLION; run_work *= 10) {
    simulate(run_work, 1, 0);
    for (int tenth = 0; tenth < 10; tenth++)
      assert_float_equal(estimated_share(run_work, tenth / 10.0, (tenth + 1) / 10.0), 0.1, 0.025);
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

TEST(more_precision_gives_every_hundredth_its_share) {
  cf_options.precision = CF_MAX_PRECISION;
  simulate(3 * BILLION, 1, 0);
  assert_int_equal(chunk_count, MAX_SLOTS);
  for (int part = 0; part < 100; part++)
    assert_float_equal(estimated_share(3 * BILLION, part / 100.0, (part + 1) / 100.0), 0.01,
                       0.0025);
  cf_options.precision = 1;
}

TEST(a_lack_of_cores_suspends_the_precision_until_the_run_has_doubled) {
  struct cf_schedule schedule = {.total_work = BILLION};
  assert_int_equal(cf_schedule_precision(&schedule, 8), 8);
  cf_schedule_note_lack_of_cores(&schedule);
  schedule.total_work += BILLION - 1;
  assert_int_equal(cf_schedule_precision(&schedule, 8), 1);
  schedule.total_work++;
  assert_int_equal(cf_schedule_precision(&schedule, 8), 8);
}

/* A cycle that spends a tenth of its time in function 1, and the rest in three others. */
static uint32_t function_at(uint64_t total_work) {
  uint64_t tenth = total_work / 1234567 % 10;
  return 1 + (uint32_t)(tenth + 2) / 3;
}

static double estimated_share_of_first_function(uint64_t run_work, uint64_t seed) {
  enum { POLL_WORK = 100000 };
  start_run(seed);
  struct cf_schedule schedule = {.random_state = seed};
  struct cf_attribution attribution = {0};
  while (schedule.total_work < run_work)
    if (cf_schedule_is_due(&schedule)) {
      cf_schedule_begin_round(&schedule, 100);
      attribution.first_function = function_at(schedule.total_work);
      keep_burst(&attribution, &schedule, 0);
      schedule.total_work += CF_BURST_WORK;
    } else {
      schedule.total_work += POLL_WORK;
      cf_reservoir_add_function_work(&attribution, function_at(schedule.total_work), POLL_WORK);
    }
  assert_float_equal(estimated_share(schedule.total_work, 0, 1), 1, 1e-3);
  double work = 0;
  for (uint32_t i = 0; i < chunk_count; i++)
    if (chunks[i].event_count && function_at(chunks[i].start_ns) == 1)
      work += (double)chunks[i].represented_work;
  return work / (double)schedule.total_work;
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
  struct cf_attribution attribution = {.first_function = BUSY};
  keep_burst(&attribution, &(struct cf_schedule){.round = 1}, 0);
  cf_reservoir_add_function_work(&attribution, BUSY, BILLION);
  attribution.first_function = BUSY;
  for (uint64_t batch = 0; batch < BATCHES; batch++)
    cf_attribution_note_batch(&attribution, batch < BATCHES - batches_elsewhere ? BUSY : OTHER,
                              CF_BURST_WORK / BATCHES);
  keep_burst(&attribution, &(struct cf_schedule){.round = 2}, 0);
  return chunks[1].represented_work;
}

TEST(a_burst_that_soon_moves_on_does_not_stand_for_the_function_where_it_began) {
  assert_int_equal(weight_after_moving_on(2), BILLION / 2 + CF_BURST_WORK);
  assert_int_equal(weight_after_moving_on(8), CF_BURST_WORK);
}

/* A run of one thread, in which function 1 has one phase. Returns how many rounds began in it. */
static uint32_t rounds_in_phase(uint64_t phase_work, uint64_t seed, uint32_t *round_count) {
  enum { POLL_WORK = 100000 };
  struct cf_schedule schedule = {.random_state = seed};
  struct cf_function_wait waits[2] = {0};
  uint32_t count = 0;
  for (; schedule.total_work < BILLION; schedule.total_work += POLL_WORK) {
    bool is_in_phase = schedule.total_work - BILLION / 2 < phase_work;
    if (cf_schedule_is_early_round_due(&schedule, &waits[is_in_phase], POLL_WORK) ||
        cf_schedule_is_due(&schedule)) {
      cf_schedule_begin_round(&schedule, 100);
      waits[is_in_phase] = (struct cf_function_wait){.has_had_burst = true};
      count += is_in_phase;
    }
  }
  *round_count = schedule.round;
  return count;
}

/* The period there is about 17 million. */
TEST(a_new_phase_gets_a_burst_though_it_is_shorter_than_the_period) {
  for (uint64_t seed = 0; seed < 50; seed++) {
    uint32_t round_count;
    assert_int_equal(rounds_in_phase(5000000, cf_mix(seed), &round_count), 1);
    assert_in_range(round_count, 85, 110);
  }
}

TEST(rounds_are_kept_whole) {
  simulate(100 * BILLION, 4, 0);
  for (uint32_t i = 0; i < chunk_count; i++) {
    uint32_t thread_count = 0;
    for (uint32_t j = 0; j < chunk_count; j++)
      thread_count += chunks[j].event_count && chunks[j].round == chunks[i].round;
    assert_int_equal(thread_count, chunks[i].event_count ? 4 : 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_rate_falls_as_a_run_grows),
      cmocka_unit_test(the_kept_bursts_stand_for_the_whole_run_wherever_it_stops),
      cmocka_unit_test(every_tenth_of_a_long_run_gets_its_share),
      cmocka_unit_test(a_phase_shorter_than_the_spacing_is_estimated_without_bias),
      cmocka_unit_test(more_precision_gives_every_hundredth_its_share),
      cmocka_unit_test(a_lack_of_cores_suspends_the_precision_until_the_run_has_doubled),
      cmocka_unit_test(a_recurring_phase_gets_its_true_share_however_many_bursts_hit_it),
      cmocka_unit_test(a_burst_that_soon_moves_on_does_not_stand_for_the_function_where_it_began),
      cmocka_unit_test(a_new_phase_gets_a_burst_though_it_is_shorter_than_the_period),
      cmocka_unit_test(rounds_are_kept_whole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
