#include "analysis/sharing/conflict_log.h"

#include "analysis/sharing/thresholds.h"
#include "support/map.h"
#include "support/numbers.h"
#include "support/sort.h"

/* How one thread waits for others by spinning. */
struct thread_waits {
  double work, spinning_work;
  struct cf_spin_flags flags;
};

/* Whether something was seen in more than one round. */
struct recurrence {
  const struct cf_round *first_round;
  bool recurs;
};

/* What tells sharing from one thread handing an object over to another, within one process. */
struct evidence {
  struct recurrence rounds;
  struct cf_use_times uses[2]; /* of the lower address, and of the higher */
  bool overlapped_fully;       /* in some round, and both used their bytes throughout */
};

/* The false sharing between two fields that one pair of threads showed. */
struct observation {
  struct cf_conflict conflict;
  uint64_t addresses[2], innermost_identities[2];
  uint32_t threads[2]; /* indices of the log's */
  double heaviest_misses;
  struct evidence evidence;
};

struct true_sharing {
  struct cf_field_ref field;
  double misses;
  struct recurrence rounds;
};

/* All the observations about two fields. */
struct field_pair {
  struct observation heaviest;
  double misses;
  struct evidence evidence; /* from the processes of the latest observation */
  uint64_t processes;       /* a hash of those */
  bool is_proven;
};

struct cf_conflict_log {
  struct cf_arena *arena;
  const struct cf_profile *profile;
  double work;
  struct thread_waits *threads;
  struct observation *observations;
  struct true_sharing *true_sharings;
  uint32_t thread_count, observation_count, true_sharing_count;
  struct cf_map thread_indices, observation_indices, true_sharing_indices;
  struct cf_map first_rounds; /* of each infrequent invalidation, by its addresses and threads */
};

struct cf_conflict_log *cf_conflict_log_new(struct cf_arena *arena,
                                            const struct cf_profile *profile) {
  struct cf_conflict_log *log = CF_NEW(arena, struct cf_conflict_log, 1);
  log->arena = arena;
  log->profile = profile;
  return log;
}

static uint64_t thread_key(const struct cf_burst *burst) {
  return (uint64_t)burst->process << 32 | burst->header.thread;
}

void cf_conflict_log_add_burst(struct cf_conflict_log *log, const struct cf_burst *burst,
                               struct cf_spin_flags flags) {
  uint32_t *index = cf_map_entry(log->arena, &log->thread_indices, thread_key(burst));
  if (*index == CF_MAP_ABSENT) {
    *index = log->thread_count;
    CF_APPEND(log->arena, log->threads, log->thread_count, (struct thread_waits){0});
  }
  struct thread_waits *waits = &log->threads[*index];
  double work = (double)burst->header.represented_work;
  log->work += work;
  waits->work += work;
  if (flags.turn_flag)
    waits->flags.turn_flag = flags.turn_flag;
  if (flags.spun_on) {
    waits->spinning_work += work;
    waits->flags.spun_on = flags.spun_on;
  }
}

static void count_round(struct recurrence *rounds, const struct cf_round *round) {
  if (!rounds->first_round)
    rounds->first_round = round;
  rounds->recurs |= rounds->first_round != round;
}

static void add_true_sharing(struct cf_conflict_log *log, const struct cf_round *round,
                             const struct cf_invalidation *invalidation) {
  struct true_sharing fresh = {0};
  uint64_t identity = cf_identify_range(log->profile, invalidation->victim, &fresh.field);
  uint32_t *index = cf_map_entry(log->arena, &log->true_sharing_indices, identity);
  if (*index == CF_MAP_ABSENT) {
    *index = log->true_sharing_count;
    CF_APPEND(log->arena, log->true_sharings, log->true_sharing_count, fresh);
  }
  log->true_sharings[*index].misses += invalidation->misses;
  count_round(&log->true_sharings[*index].rounds, round);
}

/* An infrequent invalidation counts once the same threads have had it at the same addresses in
 * another round. */
static bool is_credible(struct cf_conflict_log *log, const struct cf_round *round,
                        const struct cf_invalidation *invalidation) {
  if (CF_MIN(invalidation->written->intervals, invalidation->victim->intervals) >=
      MIN_STEADY_INTERVALS)
    return true;
  const struct cf_burst *writer = round->bursts[invalidation->written->burst_index];
  uint64_t key[] = {invalidation->written->address, invalidation->victim->address,
                    thread_key(writer),
                    thread_key(round->bursts[invalidation->victim->burst_index])};
  uint64_t hash = cf_hash_bytes(key, sizeof key);
  uint32_t first_round = cf_map_find(&log->first_rounds, hash);
  if (first_round == CF_MAP_ABSENT && log->first_rounds.count < MAX_REMEMBERED_INVALIDATIONS)
    *cf_map_entry(log->arena, &log->first_rounds, hash) = writer->header.round;
  return first_round != CF_MAP_ABSENT && first_round != writer->header.round;
}

/* The same for both orders of the sides. */
static uint64_t field_pair_key(const struct cf_conflict *conflict) {
  return cf_mix(conflict->identities[0] + conflict->structs[0]) +
         cf_mix(conflict->identities[1] + conflict->structs[1]) + conflict->scope;
}

static void add_evidence(struct evidence *evidence, const struct cf_round *round,
                         const struct cf_invalidation *invalidation) {
  const struct cf_hot_range *const ranges[2] = {invalidation->written, invalidation->victim};
  count_round(&evidence->rounds, round);
  for (int side = 0; side < 2; side++) {
    const struct cf_burst_chunk *burst = &round->bursts[ranges[side]->burst_index]->header;
    cf_add_use_times(&evidence->uses[ranges[side]->address > ranges[!side]->address],
                     (struct cf_use_times){burst->end_ns, burst->start_ns});
  }
  evidence->overlapped_fully |=
      invalidation->overlap == CF_OVERLAP_FULL &&
      CF_MIN(ranges[0]->intervals, ranges[1]->intervals) >= MIN_CONSTANT_INTERVALS;
}

static void add_false_sharing(struct cf_conflict_log *log, const struct cf_round *round,
                              const struct cf_invalidation *invalidation) {
  const struct cf_hot_range *const ranges[2] = {invalidation->written, invalidation->victim};
  struct observation fresh = {.conflict = cf_describe_conflict(log->profile, ranges)};
  for (int side = 0; side < 2; side++) {
    const struct cf_burst *burst = round->bursts[ranges[side]->burst_index];
    fresh.conflict.sides[side].thread = burst->header.thread;
    fresh.conflict.sides[side].process = burst->process;
    fresh.addresses[side] = ranges[side]->address;
    fresh.threads[side] = cf_map_find(&log->thread_indices, thread_key(burst));
    fresh.innermost_identities[side] =
        cf_identify_range(log->profile, ranges[side], &(struct cf_field_ref){0});
  }
  uint64_t key = cf_mix(field_pair_key(&fresh.conflict)) + cf_mix(fresh.threads[0] + UINT64_C(1)) +
                 cf_mix(fresh.threads[1] + UINT64_C(1));
  uint32_t index = cf_map_find(&log->observation_indices, key);
  if (index == CF_MAP_ABSENT) {
    if (log->observation_count == MAX_OBSERVATIONS)
      return;
    index = log->observation_count;
    *cf_map_entry(log->arena, &log->observation_indices, key) = index;
    CF_APPEND(log->arena, log->observations, log->observation_count, fresh);
  }
  struct observation *observation = &log->observations[index];
  if (invalidation->misses > observation->heaviest_misses) {
    fresh.conflict.misses = observation->conflict.misses;
    fresh.evidence = observation->evidence;
    fresh.heaviest_misses = invalidation->misses;
    *observation = fresh;
  }
  observation->conflict.misses += invalidation->misses;
  add_evidence(&observation->evidence, round, invalidation);
}

void cf_conflict_log_add(struct cf_conflict_log *log, const struct cf_round *round,
                         const struct cf_invalidation *invalidation) {
  if (invalidation->is_true_sharing)
    add_true_sharing(log, round, invalidation);
  else if (is_credible(log, round, invalidation))
    add_false_sharing(log, round, invalidation);
}

/* A thread that spins on the very fields, as on a ring's ends, is using them. */
static bool is_other_flag(const struct observation *observation, uint64_t address) {
  return address && address != observation->addresses[0] && address != observation->addresses[1];
}

/* Threads that pass a turn by a flag, or that both spin, take turns though the kernel sees neither
 * wait. */
static bool take_turns(const struct cf_conflict_log *log, const struct observation *observation) {
  bool both_spin = true;
  for (int side = 0; side < 2; side++) {
    const struct thread_waits *waits = &log->threads[observation->threads[side]];
    if (is_other_flag(observation, waits->flags.turn_flag))
      return true;
    both_spin &= waits->spinning_work * WORK_PER_SPINNING_WORK >= waits->work &&
                 is_other_flag(observation, waits->flags.spun_on);
  }
  return both_spin;
}

static bool ever_spins(const struct cf_conflict_log *log, const struct observation *observation) {
  return is_other_flag(observation, log->threads[observation->threads[0]].flags.spun_on) ||
         is_other_flag(observation, log->threads[observation->threads[1]].flags.spun_on);
}

/* A round can catch a hand-over, and so can one round in each of many processes. It takes uses that
 * alternate within a process, or bursts that overlapped fully, of threads that await no flag. */
static void add_observation(const struct cf_conflict_log *log, struct field_pair *pair,
                            const struct observation *observation) {
  if (observation->conflict.misses > pair->heaviest.conflict.misses)
    pair->heaviest = *observation;
  pair->misses += observation->conflict.misses;

  struct evidence *all = &pair->evidence;
  const struct cf_sharing_side *sides = observation->conflict.sides;
  uint64_t processes = cf_mix(sides[0].process) + cf_mix(sides[1].process);
  if (pair->processes != processes)
    *all = (struct evidence){0};
  pair->processes = processes;
  all->rounds.recurs |= observation->evidence.rounds.recurs;
  count_round(&all->rounds, observation->evidence.rounds.first_round);
  for (int side = 0; side < 2; side++)
    cf_add_use_times(&all->uses[side], observation->evidence.uses[side]);
  pair->is_proven |= (all->rounds.recurs && cf_uses_alternate(all->uses)) ||
                     (observation->evidence.overlapped_fully && !ever_spins(log, observation));
}

static struct field_pair *sum_by_field_pair(struct cf_conflict_log *log, uint32_t *pair_count) {
  struct field_pair *pairs = CF_NEW(log->arena, struct field_pair, log->observation_count);
  struct cf_map indices = {0};
  for (uint32_t i = 0; i < log->observation_count; i++) {
    const struct observation *observation = &log->observations[i];
    if (take_turns(log, observation))
      continue;
    uint32_t *index = cf_map_entry(log->arena, &indices, field_pair_key(&observation->conflict));
    if (*index == CF_MAP_ABSENT) {
      *index = (*pair_count)++;
      pairs[*index].heaviest = *observation;
    }
    add_observation(log, &pairs[*index], observation);
  }
  return pairs;
}

static bool matters(const struct cf_conflict_log *log, double misses) {
  return misses >= MIN_FINDING_MISSES && misses * MAX_WORK_PER_MISS >= log->work;
}

static double true_misses(const struct cf_conflict_log *log, uint64_t identity) {
  uint32_t index = cf_map_find(&log->true_sharing_indices, identity);
  return index == CF_MAP_ABSENT ? 0 : log->true_sharings[index].misses;
}

static int by_falling_misses(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_conflict *)right)->misses,
                    ((const struct cf_conflict *)left)->misses);
}

struct cf_sharing_summary cf_conflict_log_sum_up(struct cf_arena *arena,
                                                 struct cf_conflict_log *log,
                                                 struct cf_sharing_summary summary) {
  uint32_t pair_count = 0;
  const struct field_pair *pairs = sum_by_field_pair(log, &pair_count);
  for (uint32_t i = 0; i < pair_count; i++) {
    const struct field_pair *pair = &pairs[i];
    const uint64_t *identities = pair->heaviest.innermost_identities;
    double least_true_misses =
        CF_MIN(true_misses(log, identities[0]), true_misses(log, identities[1]));
    if (!pair->is_proven || !matters(log, pair->misses) ||
        least_true_misses > TRUE_PER_FALSE_MISSES * pair->misses)
      continue;
    CF_APPEND(arena, summary.conflicts, summary.conflict_count, pair->heaviest.conflict);
    summary.conflicts[summary.conflict_count - 1].misses = pair->misses;
  }
  cf_sort(log->arena, summary.conflicts, summary.conflict_count, sizeof *summary.conflicts,
          by_falling_misses, NULL);

  for (uint32_t i = 0; i < log->true_sharing_count; i++) {
    const struct true_sharing *sharing = &log->true_sharings[i];
    if (sharing->field.struct_index != CF_NONE && sharing->rounds.recurs &&
        matters(log, sharing->misses))
      CF_APPEND(arena, summary.contended_fields, summary.contended_field_count, sharing->field);
  }
  return summary;
}
