#include "analysis/sharing/conflict_log.h"

#include "support/map.h"
#include "support/numbers.h"
#include "support/sort.h"

enum {
  /* A finding must cost this many misses, and one in this many ticks. */
  MIN_MISSES = 1000,
  MAX_TICKS_PER_MISS = 20000,
  /* Threads that all use all of a table seem, by chance, to keep to their own entries now and then.
   * That is told by the field's true sharing, which then costs this many times more. */
  TRUE_PER_FALSE_MISSES = 4,
  /* A thread is one that spins if it does in one part in this many of its work. */
  SPINNING_PARTS = 4,
  MAX_RECORDS = 1 << 13,
  MAX_REMEMBERED_CLASHES = 1 << 15,
};

struct thread_habits {
  double ticks, spinning_ticks;
  struct cf_flags flags;
};

/* Whether something was seen in more than one round. */
struct recurrence {
  const struct cf_round *first_round;
  bool recurs;
};

/* What tells sharing from a hand-over, within one process. */
struct evidence {
  struct recurrence rounds;
  struct cf_use_times uses[2]; /* of the lower address, and of the higher */
  bool ran_abreast;            /* in some round, and both kept at their bytes throughout */
};

/* The false sharing between two fields that one pair of threads showed. */
struct testimony {
  struct cf_conflict conflict;
  uint64_t addresses[2], innermost_identities[2];
  uint32_t habits[2];
  double heaviest_misses;
  struct evidence evidence;
};

struct true_sharing {
  struct cf_contention field;
  double misses;
  struct recurrence rounds;
};

/* The testimonies about two fields together. */
struct case_file {
  struct testimony heaviest;
  double misses;
  struct evidence evidence; /* from the process of the latest testimony */
  uint32_t process;
  bool is_proven;
};

struct cf_clash_log {
  struct cf_arena *arena;
  const struct cf_profile *profile;
  double ticks;
  struct thread_habits *habits;
  struct testimony *testimonies;
  struct true_sharing *true_sharings;
  uint32_t habit_count, testimony_count, true_sharing_count;
  struct cf_map habit_indices, testimony_indices, true_sharing_indices;
  struct cf_map first_rounds; /* of each faint clash, by its addresses and threads */
};

struct cf_clash_log *cf_clash_log_new(struct cf_arena *arena, const struct cf_profile *profile) {
  struct cf_clash_log *log = CF_NEW(arena, struct cf_clash_log, 1);
  log->arena = arena;
  log->profile = profile;
  return log;
}

static uint64_t thread_key(const struct cf_burst *burst) {
  return (uint64_t)burst->process << 32 | burst->header.thread;
}

void cf_clash_log_add_burst(struct cf_clash_log *log, const struct cf_burst *burst,
                            struct cf_flags flags) {
  uint32_t *index = cf_map_entry(log->arena, &log->habit_indices, thread_key(burst));
  if (*index == CF_MAP_ABSENT) {
    *index = log->habit_count;
    CF_APPEND(log->arena, log->habits, log->habit_count, (struct thread_habits){0});
  }
  struct thread_habits *habits = &log->habits[*index];
  double ticks = (double)burst->header.represented_work;
  log->ticks += ticks;
  habits->ticks += ticks;
  if (flags.token)
    habits->flags.token = flags.token;
  if (flags.spun_on) {
    habits->spinning_ticks += ticks;
    habits->flags.spun_on = flags.spun_on;
  }
}

static void count_round(struct recurrence *rounds, const struct cf_round *round) {
  if (!rounds->first_round)
    rounds->first_round = round;
  rounds->recurs |= rounds->first_round != round;
}

static void add_true_sharing(struct cf_clash_log *log, const struct cf_round *round,
                             const struct cf_clash *clash) {
  struct true_sharing fresh = {0};
  uint64_t identity = cf_identify_cell(log->profile, clash->victim, &fresh.field);
  uint32_t *index = cf_map_entry(log->arena, &log->true_sharing_indices, identity);
  if (*index == CF_MAP_ABSENT) {
    *index = log->true_sharing_count;
    CF_APPEND(log->arena, log->true_sharings, log->true_sharing_count, fresh);
  }
  log->true_sharings[*index].misses += clash->misses;
  count_round(&log->true_sharings[*index].rounds, round);
}

/* A faint clash counts once the same threads have had it at the same addresses in another round. */
static bool is_credible(struct cf_clash_log *log, const struct cf_round *round,
                        const struct cf_clash *clash) {
  if (CF_MIN(clash->written->slices, clash->victim->slices) >= CF_SLICES_OF_CERTAINTY)
    return true;
  const struct cf_burst *writer = round->parties[clash->written->party];
  uint64_t key[] = {clash->written->address, clash->victim->address, thread_key(writer),
                    thread_key(round->parties[clash->victim->party])};
  uint64_t hash = cf_hash_bytes(key, sizeof key);
  uint32_t first_round = cf_map_find(&log->first_rounds, hash);
  if (first_round == CF_MAP_ABSENT && log->first_rounds.count < MAX_REMEMBERED_CLASHES)
    *cf_map_entry(log->arena, &log->first_rounds, hash) = writer->header.round;
  return first_round != CF_MAP_ABSENT && first_round != writer->header.round;
}

/* The same for both orders of the sides. */
static uint64_t case_key(const struct cf_conflict *conflict) {
  return cf_mix(conflict->identities[0] + conflict->structs[0]) +
         cf_mix(conflict->identities[1] + conflict->structs[1]) + conflict->scope;
}

static void add_evidence(struct evidence *evidence, const struct cf_round *round,
                         const struct cf_clash *clash) {
  const struct cf_cell *const cells[2] = {clash->written, clash->victim};
  count_round(&evidence->rounds, round);
  for (int side = 0; side < 2; side++) {
    const struct cf_burst_chunk *burst = &round->parties[cells[side]->party]->header;
    cf_add_use_times(&evidence->uses[cells[side]->address > cells[!side]->address],
                     (struct cf_use_times){burst->end_ns, burst->start_ns});
  }
  evidence->ran_abreast |= clash->overlap == CF_OVERLAP_ABREAST &&
                           CF_MIN(cells[0]->slices, cells[1]->slices) >= CF_SLICES_OF_WHOLE_BURST;
}

static void add_false_sharing(struct cf_clash_log *log, const struct cf_round *round,
                              const struct cf_clash *clash) {
  const struct cf_cell *const cells[2] = {clash->written, clash->victim};
  struct testimony fresh = {.conflict = cf_describe_conflict(log->profile, cells)};
  for (int side = 0; side < 2; side++) {
    const struct cf_burst *burst = round->parties[cells[side]->party];
    fresh.conflict.sides[side].thread = burst->header.thread;
    fresh.conflict.process = burst->process;
    fresh.addresses[side] = cells[side]->address;
    fresh.habits[side] = cf_map_find(&log->habit_indices, thread_key(burst));
    fresh.innermost_identities[side] =
        cf_identify_cell(log->profile, cells[side], &(struct cf_contention){0});
  }
  uint64_t key = cf_mix(case_key(&fresh.conflict)) + cf_mix(fresh.habits[0] + UINT64_C(1)) +
                 cf_mix(fresh.habits[1] + UINT64_C(1));
  uint32_t index = cf_map_find(&log->testimony_indices, key);
  if (index == CF_MAP_ABSENT) {
    if (log->testimony_count == MAX_RECORDS)
      return;
    index = log->testimony_count;
    *cf_map_entry(log->arena, &log->testimony_indices, key) = index;
    CF_APPEND(log->arena, log->testimonies, log->testimony_count, fresh);
  }
  struct testimony *testimony = &log->testimonies[index];
  if (clash->misses > testimony->heaviest_misses) {
    fresh.conflict.misses = testimony->conflict.misses;
    fresh.evidence = testimony->evidence;
    fresh.heaviest_misses = clash->misses;
    *testimony = fresh;
  }
  testimony->conflict.misses += clash->misses;
  add_evidence(&testimony->evidence, round, clash);
}

void cf_clash_log_add_clash(struct cf_clash_log *log, const struct cf_round *round,
                            const struct cf_clash *clash) {
  if (clash->is_needed)
    add_true_sharing(log, round, clash);
  else if (is_credible(log, round, clash))
    add_false_sharing(log, round, clash);
}

/* A thread that spins on the very fields, as on a ring's ends, is using them. */
static bool is_other_flag(const struct testimony *testimony, uint64_t address) {
  return address && address != testimony->addresses[0] && address != testimony->addresses[1];
}

/* Threads that pass a token, or that both spin, take turns though the kernel sees neither wait. */
static bool take_turns(const struct cf_clash_log *log, const struct testimony *testimony) {
  bool both_spin = true;
  for (int side = 0; side < 2; side++) {
    const struct thread_habits *habits = &log->habits[testimony->habits[side]];
    if (is_other_flag(testimony, habits->flags.token))
      return true;
    both_spin &= habits->spinning_ticks * SPINNING_PARTS >= habits->ticks &&
                 is_other_flag(testimony, habits->flags.spun_on);
  }
  return both_spin;
}

static bool ever_spins(const struct cf_clash_log *log, const struct testimony *testimony) {
  return is_other_flag(testimony, log->habits[testimony->habits[0]].flags.spun_on) ||
         is_other_flag(testimony, log->habits[testimony->habits[1]].flags.spun_on);
}

/* A round can catch a hand-over, and so can one round in each of many processes. It takes uses that
 * alternate within a process, or threads that ran abreast and of which neither awaits a flag. */
static void add_testimony(const struct cf_clash_log *log, struct case_file *file,
                          const struct testimony *testimony) {
  if (testimony->conflict.misses > file->heaviest.conflict.misses)
    file->heaviest = *testimony;
  file->misses += testimony->conflict.misses;

  struct evidence *all = &file->evidence;
  if (file->process != testimony->conflict.process)
    *all = (struct evidence){0};
  file->process = testimony->conflict.process;
  all->rounds.recurs |= testimony->evidence.rounds.recurs;
  count_round(&all->rounds, testimony->evidence.rounds.first_round);
  for (int side = 0; side < 2; side++)
    cf_add_use_times(&all->uses[side], testimony->evidence.uses[side]);
  file->is_proven |= (all->rounds.recurs && cf_uses_alternate(all->uses)) ||
                     (testimony->evidence.ran_abreast && !ever_spins(log, testimony));
}

static struct case_file *open_cases(struct cf_clash_log *log, uint32_t *case_count) {
  struct case_file *cases = CF_NEW(log->arena, struct case_file, log->testimony_count);
  struct cf_map indices = {0};
  for (uint32_t i = 0; i < log->testimony_count; i++) {
    const struct testimony *testimony = &log->testimonies[i];
    if (take_turns(log, testimony))
      continue;
    uint32_t *index = cf_map_entry(log->arena, &indices, case_key(&testimony->conflict));
    if (*index == CF_MAP_ABSENT) {
      *index = (*case_count)++;
      cases[*index].heaviest = *testimony;
    }
    add_testimony(log, &cases[*index], testimony);
  }
  return cases;
}

static bool matters(const struct cf_clash_log *log, double misses) {
  return misses >= MIN_MISSES && misses * MAX_TICKS_PER_MISS >= log->ticks;
}

static double true_misses(const struct cf_clash_log *log, uint64_t identity) {
  uint32_t index = cf_map_find(&log->true_sharing_indices, identity);
  return index == CF_MAP_ABSENT ? 0 : log->true_sharings[index].misses;
}

static int by_falling_misses(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_conflict *)right)->misses,
                    ((const struct cf_conflict *)left)->misses);
}

struct cf_sharing_verdict cf_clash_log_weigh(struct cf_arena *arena, struct cf_clash_log *log) {
  struct cf_sharing_verdict verdict = {0};
  uint32_t case_count = 0;
  const struct case_file *cases = open_cases(log, &case_count);
  for (uint32_t i = 0; i < case_count; i++) {
    const struct case_file *file = &cases[i];
    const uint64_t *identities = file->heaviest.innermost_identities;
    double least_true_misses =
        CF_MIN(true_misses(log, identities[0]), true_misses(log, identities[1]));
    if (!file->is_proven || !matters(log, file->misses) ||
        least_true_misses > TRUE_PER_FALSE_MISSES * file->misses)
      continue;
    CF_APPEND(arena, verdict.conflicts, verdict.conflict_count, file->heaviest.conflict);
    verdict.conflicts[verdict.conflict_count - 1].misses = file->misses;
  }
  cf_sort(log->arena, verdict.conflicts, verdict.conflict_count, sizeof *verdict.conflicts,
          by_falling_misses, NULL);

  for (uint32_t i = 0; i < log->true_sharing_count; i++) {
    const struct true_sharing *sharing = &log->true_sharings[i];
    if (sharing->field.struct_index != CF_NONE && sharing->rounds.recurs &&
        matters(log, sharing->misses))
      CF_APPEND(arena, verdict.contentions, verdict.contention_count, sharing->field);
  }
  return verdict;
}
