#include "analysis/sharing/invalidations.h"

#include "analysis/sharing/thresholds.h"
#include "support/numbers.h"

/* What one thread does to the line. */
struct use {
  const struct cf_hot_range *ranges;
  uint32_t count;
  float rate, writes;
};

/* Two threads on the line, seen from the one that loses it. */
struct thread_pair {
  const struct use *writer, *victim;
  double misses_per_rates; /* the misses are this times the rate of writes times the victim's */
  enum cf_overlap overlap;
  cf_invalidation_handler *handle;
  void *context;
};

static bool ranges_overlap(const struct cf_hot_range *one, const struct cf_hot_range *other) {
  return one->address - other->address < other->size_bytes ||
         other->address - one->address < one->size_bytes;
}

/* What a thread does to the bytes of another's range. */
static struct use use_of(const struct use *use, const struct cf_hot_range *range) {
  struct use part = {0};
  for (uint32_t i = 0; i < use->count; i++) {
    if (ranges_overlap(&use->ranges[i], range)) {
      part.rate += cf_access_rate(&use->ranges[i]);
      part.writes += use->ranges[i].writes;
    }
  }
  return part;
}

/* How often the range's own bytes have to pass between its thread and the other. */
static float true_sharing_rate(const struct cf_hot_range *range, const struct use *other) {
  struct use by_other = use_of(other, range);
  float rate = cf_access_rate(range);
  return CF_MIN(rate, CF_MIN(range->writes, by_other.rate) + CF_MIN(rate, by_other.writes));
}

/* A number that its thread alone updates, such as a ring's head, whoever else reads it. */
static bool is_own_counter(const struct cf_hot_range *range, const struct use *other) {
  return range->intervals >= MIN_STEADY_INTERVALS &&
         CF_MIN(range->reads, range->writes) >= MIN_COUNTER_RATE &&
         use_of(other, range).writes == 0;
}

/* Whether the thread has such a counter on a line where no bytes have two writers. */
static bool has_own_counter(const struct use *use, const struct use *other) {
  bool has_counter = false;
  for (uint32_t i = 0; i < use->count; i++) {
    if (use->ranges[i].writes > 0 && use_of(other, &use->ranges[i]).writes > 0)
      return false;
    has_counter |= is_own_counter(&use->ranges[i], other);
  }
  return has_counter;
}

static void report(const struct thread_pair *threads, const struct cf_hot_range *written,
                   const struct cf_hot_range *victim, bool is_true_sharing) {
  double misses = threads->misses_per_rates * written->writes * cf_access_rate(victim);
  threads->handle(threads->context, &(struct cf_invalidation){written, victim, misses,
                                                              is_true_sharing, threads->overlap});
}

static void find_between(const struct thread_pair *threads) {
  const struct use *writer = threads->writer;
  const struct use *victim = threads->victim;
  float shared_rates[MAX_RANGES_PER_THREAD] = {0};
  float shared_rate = 0;
  float private_rate = 0;
  for (uint32_t i = 0; i < victim->count; i++) {
    shared_rates[i] = true_sharing_rate(&victim->ranges[i], writer);
    shared_rate += shared_rates[i];
    if (shared_rates[i] * NEGLIGIBLE_RATIO <= cf_access_rate(&victim->ranges[i]))
      private_rate += cf_access_rate(&victim->ranges[i]);
  }
  bool is_mostly_private = private_rate >= PRIVATE_PER_SHARED_RATE * shared_rate;
  bool victim_has_counter = has_own_counter(victim, writer);

  for (const struct cf_hot_range *written = writer->ranges;
       written < writer->ranges + writer->count; written++) {
    /* The two ends of a ring count as false sharing, though each thread also reads the other's. */
    bool is_ring = victim_has_counter && is_own_counter(written, victim);
    for (uint32_t i = 0; written->writes > 0 && i < victim->count; i++) {
      const struct cf_hot_range *range = &victim->ranges[i];
      if (ranges_overlap(written, range)) {
        if (!is_ring)
          report(threads, written, range, true);
        continue;
      }
      bool is_false_sharing =
          is_mostly_private &&
          shared_rates[i] * NEGLIGIBLE_RATIO <= CF_MIN(cf_access_rate(range), written->writes) &&
          CF_MIN(range->intervals, written->intervals) >= MIN_REPEATED_INTERVALS;
      if (is_false_sharing || (is_ring && is_own_counter(range, writer)))
        report(threads, written, range, false);
    }
  }
}

void cf_find_invalidations(const struct cf_round *round, const struct cf_hot_range *ranges,
                           uint32_t range_count, cf_invalidation_handler *handle, void *context) {
  struct use uses[CF_MAX_THREADS_PER_ROUND] = {0};
  for (const struct cf_hot_range *range = ranges; range < ranges + range_count; range++) {
    struct use *use = &uses[range->burst_index];
    use->ranges = use->ranges ? use->ranges : range;
    use->count += use->count < MAX_RANGES_PER_THREAD;
    use->rate += cf_access_rate(range);
    use->writes += range->writes;
  }
  uint32_t victim_count = round->is_across_processes ? 1 : round->burst_count;
  for (uint32_t victim = 0; victim < victim_count; victim++) {
    if (!uses[victim].count)
      continue;
    const struct cf_burst_chunk *burst = &round->bursts[victim]->header;
    enum cf_overlap overlaps[CF_MAX_THREADS_PER_ROUND] = {CF_OVERLAP_NONE};
    double others_writes = 0;
    for (uint32_t writer = 0; writer < round->burst_count; writer++) {
      if (writer != victim && uses[writer].writes > 0)
        overlaps[writer] = round->is_across_processes
                               ? CF_OVERLAP_PARTIAL
                               : cf_overlap_of(burst, &round->bursts[writer]->header);
      others_writes += overlaps[writer] ? uses[writer].writes : 0;
    }
    /* An access misses if another's write came after the thread's own last access. With accesses
     * in random order, that is the writes' share of the two rates together. */
    double misses_per_rates = (double)burst->represented_work / (uses[victim].rate + others_writes);
    for (uint32_t writer = 0; writer < round->burst_count; writer++)
      if (overlaps[writer])
        find_between(&(struct thread_pair){&uses[writer], &uses[victim], misses_per_rates,
                                           overlaps[writer], handle, context});
  }
}
