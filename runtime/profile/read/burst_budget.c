#include "profile/read/burst_budget.h"

#include "support/numbers.h"
#include "support/sort.h"

struct cf_held_bursts {
  struct cf_arena arena;
  struct cf_burst *bursts;
  uint32_t burst_count, process;
  uint64_t size_bytes;
  double work_per_byte;
  double priority; /* that, divided by a random number up to 1 */
};

static int highest_priority_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_held_bursts *a = left;
  const struct cf_held_bursts *b = right;
  return CF_COMPARE(b->priority, a->priority);
}

static int by_process(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_held_bursts *a = left;
  const struct cf_held_bursts *b = right;
  return CF_COMPARE(a->process, b->process);
}

/* Frees a quarter at a time, so that sorting is rare. */
static void drop_lowest(struct cf_burst_budget *budget) {
  cf_sort(budget->scratch, budget->held, budget->held_count, sizeof *budget->held,
          highest_priority_first, NULL);
  while (budget->held_count > 1 && budget->held_bytes > budget->limit_bytes / 4 * 3) {
    struct cf_held_bursts *lowest = &budget->held[--budget->held_count];
    budget->least_priority = lowest->priority;
    budget->held_bytes -= lowest->size_bytes;
    cf_arena_release(&lowest->arena);
  }
}

void cf_budget_add(struct cf_burst_budget *budget, uint32_t process, const struct cf_burst *bursts,
                   uint32_t burst_count, struct cf_arena *encoded) {
  if (burst_count == 0)
    return;
  struct cf_held_bursts held = {.burst_count = burst_count, .process = process};
  double work = 1;
  for (uint32_t i = 0; i < burst_count; i++) {
    held.size_bytes += sizeof *bursts + bursts[i].header.encoded_bytes;
    work += (double)bursts[i].header.represented_work;
  }
  uint64_t seed = process;
  held.work_per_byte = work / (double)held.size_bytes;
  held.priority = held.work_per_byte * UINT32_MAX / (cf_random_below(&seed, UINT32_MAX) + 1);
  if (held.priority <= budget->least_priority) {
    cf_arena_release(encoded);
    return;
  }
  held.bursts =
      memcpy(CF_NEW(encoded, struct cf_burst, burst_count), bursts, burst_count * sizeof *bursts);
  held.arena = *encoded;
  *encoded = cf_arena_scratch(encoded);
  CF_APPEND(budget->scratch, budget->held, budget->held_count, held);
  budget->held_bytes += held.size_bytes;
  if (budget->held_bytes > budget->limit_bytes)
    drop_lowest(budget);
}

void cf_budget_finish(struct cf_burst_budget *budget, struct cf_arena *arena,
                      struct cf_profile *profile) {
  cf_sort(arena, budget->held, budget->held_count, sizeof *budget->held, by_process, NULL);
  for (uint32_t i = 0; i < budget->held_count; i++) {
    struct cf_held_bursts *held = &budget->held[i];
    double weight = budget->least_priority / held->work_per_byte;
    for (uint32_t k = 0; k < held->burst_count; k++) {
      struct cf_burst burst = held->bursts[k];
      burst.process = held->process;
      if (weight > 1)
        burst.header.represented_work =
            (uint64_t)CF_MIN(weight * (double)burst.header.represented_work, (double)INT64_MAX);
      CF_APPEND(arena, profile->bursts, profile->burst_count, burst);
    }
    cf_arena_adopt(arena, &held->arena);
  }
}
