#include "analysis/sharing/shared_memory.h"

#include "analysis/sharing/thresholds.h"
#include "support/map.h"
#include "support/numbers.h"
#include "support/sort.h"

/* In a common address the low bits are an offset in a file, and the rest tell the file. */
#define OFFSET_MASK ((UINT64_C(1) << 40) - 1)
#define NO_PROCESS_HAS_THIS_BIT (UINT64_C(1) << 63)

/* A burst of a process that uses shared memory. */
struct entry {
  const struct cf_burst *burst;
  uint64_t files;           /* a bit for each that its process shares, by their hashes */
  uint64_t previous_end_ns; /* of its thread's burst before; 0 for the first */
};

static uint64_t file_hash(const struct cf_region_chunk *region) {
  return cf_mix(cf_mix(region->device) + region->inode);
}

static uint64_t files_of(const struct cf_process *process) {
  uint64_t files = 0;
  for (uint32_t i = 0; i < process->region_count; i++)
    if (process->regions[i].kind == CF_REGION_SHARED)
      files |= UINT64_C(1) << file_hash(&process->regions[i]) % 64;
  return files;
}

static int by_start_time(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct entry *)left)->burst->header.start_ns,
                    ((const struct entry *)right)->burst->header.start_ns);
}

/* A thread's waits are watched only once shared memory has been seen; until then awake_ns is 0. */
static struct entry *list_entries(struct cf_arena *arena, const struct cf_profile *profile,
                                  uint32_t *count) {
  struct entry *entries = NULL;
  struct cf_map latest_bursts = {0};
  for (uint32_t i = 0; i < profile->burst_count; i++) {
    const struct cf_burst *burst = &profile->bursts[i];
    uint64_t files = burst->header.awake_ns ? files_of(&profile->processes[burst->process]) : 0;
    if (!files)
      continue;
    uint32_t *latest =
        cf_map_entry(arena, &latest_bursts, (uint64_t)burst->process << 32 | burst->header.thread);
    uint64_t previous_end_ns = *latest < i ? profile->bursts[*latest].header.end_ns : 0;
    *latest = i;
    CF_APPEND(arena, entries, *count, (struct entry){burst, files, previous_end_ns});
  }
  cf_sort(arena, entries, *count, sizeof *entries, by_start_time, NULL);
  return entries;
}

static bool ran_beside(const struct entry *one, const struct entry *later) {
  const struct cf_burst_chunk *header = &one->burst->header;
  return (one->files & later->files) && one->burst->process != later->burst->process &&
         later->previous_end_ns < header->end_ns && header->awake_ns <= later->previous_end_ns &&
         later->burst->header.awake_ns <= header->start_ns;
}

struct cf_round *cf_list_rounds_across_processes(struct cf_arena *arena,
                                                 const struct cf_profile *profile,
                                                 uint32_t *round_count) {
  uint32_t count = 0;
  const struct entry *entries = list_entries(arena, profile, &count);
  struct cf_round *rounds = NULL;
  *round_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    struct cf_round round = {{entries[i].burst}, 1, .is_across_processes = true};
    uint32_t end = CF_MIN(count, i + MAX_BURSTS_TO_NEXT_OF_PROCESS);
    for (uint32_t later = i + 1; later < end && round.burst_count < CF_MAX_THREADS_PER_ROUND;
         later++)
      if (ran_beside(&entries[i], &entries[later]))
        round.bursts[round.burst_count++] = entries[later].burst;
    if (round.burst_count > 1)
      CF_APPEND(arena, rounds, *round_count, round);
  }
  return rounds;
}

uint64_t cf_common_address(const struct cf_profile *profile, const struct cf_burst *burst,
                           uint64_t address) {
  const struct cf_process *process = &profile->processes[burst->process];
  for (uint32_t i = 0; i < process->region_count; i++) {
    const struct cf_region_chunk *region = &process->regions[i];
    if (region->kind == CF_REGION_SHARED && region->start <= address && address < region->end &&
        region->first_seen_ns <= burst->header.start_ns &&
        burst->header.start_ns <= region->last_seen_ns)
      return ((file_hash(region) & ~OFFSET_MASK) | NO_PROCESS_HAS_THIS_BIT) +
             ((address - region->start + region->offset_bytes) & OFFSET_MASK);
  }
  return 0;
}
