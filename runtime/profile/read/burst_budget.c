#include "profile/read/burst_budget.h"

#include "support/numbers.h"
#include "support/sort.h"

enum {
  /* Small sets make a draw even, but false sharing takes a few rounds to prove. */
  PAIRS_PER_LONE_SET = 1,
  PAIRS_PER_SHARERS_SET = 4,
  /* If more processes drew alike, a server's whole sample would hang on a few random numbers. */
  PROCESSES_PER_GROUP = 4,
};

/* The same for all the bursts of a set. */
struct chance {
  double work_per_byte;
  double priority; /* that, divided by a random number up to 1 */
};

struct cf_held_process {
  struct cf_drawn_process drawn;
  struct chance *chances; /* parallel to its bursts */
  struct cf_arena arena;
};

/* Processes that map one file, and use the same random numbers. */
struct cf_drawing_group {
  uint64_t seed;
  uint32_t process_count;
};

static uint64_t burst_bytes(const struct cf_burst *burst) {
  return sizeof *burst + burst->header.encoded_bytes;
}

static uint64_t process_bytes(const struct cf_drawn_process *drawn) {
  uint64_t size_bytes = drawn->other_chunks.size_bytes;
  for (uint32_t i = 0; i < drawn->burst_count; i++)
    size_bytes += burst_bytes(&drawn->bursts[i]);
  return size_bytes;
}

/* Above 0, so that every burst has a chance. */
static double work_of(const struct cf_burst *burst) {
  return (double)CF_MAX(burst->header.represented_work, 1);
}

static void *copy_bytes(struct cf_arena *arena, const void *bytes, size_t size_bytes) {
  return size_bytes ? memcpy(CF_NEW(arena, char, size_bytes), bytes, size_bytes) : NULL;
}

/* ---- Chances ---- */

static const struct cf_region_chunk *first_shared_region(const struct cf_saved_process *saved) {
  for (uint32_t i = 0; i < saved->region_count; i++)
    if (saved->regions[i].kind == CF_REGION_SHARED)
      return &saved->regions[i];
  return NULL;
}

static bool could_share_lines(const struct cf_saved_process *saved) {
  for (uint32_t i = 1; i < saved->burst_count; i++)
    if (saved->bursts[i].header.thread != saved->bursts[0].header.thread)
      return true;
  return first_shared_region(saved) != NULL;
}

/* The weights are part of it, so that what has won one draw has no better luck in a second. */
static uint64_t choose_seed(struct cf_burst_budget *budget, uint32_t process,
                            const struct cf_saved_process *saved) {
  uint64_t seed = cf_mix(process);
  for (uint32_t i = 0; i < saved->burst_count; i++)
    seed = cf_mix(seed + saved->bursts[i].header.represented_work);
  const struct cf_region_chunk *region = first_shared_region(saved);
  if (!region)
    return seed;
  uint32_t *index = cf_map_entry(budget->scratch, &budget->groups_by_file,
                                 cf_mix(region->device) + region->inode);
  if (*index == CF_MAP_ABSENT) {
    *index = budget->group_count;
    CF_APPEND(budget->scratch, budget->groups, budget->group_count, (struct cf_drawing_group){0});
  }
  struct cf_drawing_group *group = &budget->groups[*index];
  if (group->process_count++ % PROCESSES_PER_GROUP == 0)
    group->seed = seed;
  return group->seed;
}

/* Returns the set of each burst. */
static uint32_t *form_sets(struct cf_arena *scratch, const struct cf_drawn_process *drawn,
                           uint32_t pairs_per_set, uint32_t *set_count) {
  uint32_t *sets = CF_NEW(scratch, uint32_t, drawn->burst_count);
  struct cf_map ranks_by_round = {0};
  uint32_t round_count = 0;
  for (uint32_t i = 0; i < drawn->burst_count; i++) {
    uint32_t *rank = cf_map_entry(scratch, &ranks_by_round, drawn->bursts[i].header.round);
    if (*rank == CF_MAP_ABSENT)
      *rank = round_count++;
    sets[i] = *rank / 2;
  }
  *set_count = CF_MAX(round_count / 2 / pairs_per_set, 1);
  for (uint32_t i = 0; i < drawn->burst_count; i++)
    sets[i] %= *set_count;
  return sets;
}

static void draw_chances(struct cf_held_process *held, uint32_t pairs_per_set, uint64_t seed) {
  const struct cf_drawn_process *drawn = &held->drawn;
  struct cf_arena scratch = cf_arena_scratch(&held->arena);
  uint32_t set_count = 0;
  const uint32_t *sets = form_sets(&scratch, drawn, pairs_per_set, &set_count);
  struct set {
    double work, size_bytes;
    struct chance chance;
  } *sums = CF_NEW(&scratch, struct set, set_count);
  for (uint32_t i = 0; i < drawn->burst_count; i++) {
    sums[sets[i]].work += work_of(&drawn->bursts[i]);
    sums[sets[i]].size_bytes += (double)burst_bytes(&drawn->bursts[i]);
  }
  double other_bytes = (double)drawn->other_chunks.size_bytes / set_count;
  for (struct set *set = sums; set < sums + set_count; set++) {
    set->chance.work_per_byte = set->work / (set->size_bytes + other_bytes);
    set->chance.priority =
        set->chance.work_per_byte * UINT32_MAX / (cf_random_below(&seed, UINT32_MAX) + 1);
  }
  held->chances = CF_NEW(&held->arena, struct chance, drawn->burst_count);
  for (uint32_t i = 0; i < drawn->burst_count; i++)
    held->chances[i] = sums[sets[i]].chance;
  cf_arena_release(&scratch);
}

/* ---- Dropping ---- */

/* What stays moves to a new arena, so that the rest is freed. */
static void drop_bursts(struct cf_held_process *held, double least_priority) {
  const struct cf_drawn_process *drawn = &held->drawn;
  uint32_t count = 0;
  for (uint32_t i = 0; i < drawn->burst_count; i++)
    count += held->chances[i].priority > least_priority;
  if (count == drawn->burst_count)
    return;
  struct cf_held_process rest = {{.process = drawn->process},
                                 .arena = cf_arena_scratch(&held->arena)};
  if (count) {
    struct cf_chunk_span other = drawn->other_chunks;
    other.chunks = copy_bytes(&rest.arena, other.chunks, other.size_bytes);
    rest.drawn.other_chunks = other;
    rest.drawn.bursts = CF_NEW(&rest.arena, struct cf_burst, count);
    rest.chances = CF_NEW(&rest.arena, struct chance, count);
  }
  for (uint32_t i = 0; rest.drawn.burst_count < count; i++) {
    if (held->chances[i].priority <= least_priority)
      continue;
    struct cf_burst burst = drawn->bursts[i];
    burst.encoded = copy_bytes(&rest.arena, burst.encoded, burst.header.encoded_bytes);
    rest.chances[rest.drawn.burst_count] = held->chances[i];
    rest.drawn.bursts[rest.drawn.burst_count++] = burst;
  }
  cf_arena_release(&held->arena);
  *held = rest;
}

/* Bytes that are held as long as this priority is. */
struct claim {
  double priority;
  uint64_t size_bytes;
};

static int highest_priority_first(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct claim *)right)->priority,
                    ((const struct claim *)left)->priority);
}

/* The highest priority that has to go for the rest to fit, or 0 if only one set is left. */
static double priority_to_drop(struct cf_arena *scratch, const struct cf_burst_pool *pool,
                               uint64_t room_bytes) {
  struct claim *claims = NULL;
  size_t count = 0;
  for (uint32_t i = 0; i < pool->held_count; i++) {
    const struct cf_held_process *held = &pool->held[i];
    struct claim others = {0, held->drawn.other_chunks.size_bytes};
    for (uint32_t k = 0; k < held->drawn.burst_count; k++) {
      struct claim own = {held->chances[k].priority, burst_bytes(&held->drawn.bursts[k])};
      others.priority = CF_MAX(others.priority, own.priority);
      CF_APPEND(scratch, claims, count, own);
    }
    CF_APPEND(scratch, claims, count, others);
  }
  cf_sort(scratch, claims, count, sizeof *claims, highest_priority_first, NULL);
  uint64_t size_bytes = 0;
  for (size_t i = 0; i < count; i++) {
    size_bytes += claims[i].size_bytes;
    if (size_bytes > room_bytes && claims[i].priority < claims[0].priority)
      return claims[i].priority;
  }
  return 0;
}

/* Frees an eighth at a time, so that sorting is rare. Returns whether it could free anything. */
static bool shrink(const struct cf_burst_budget *budget, struct cf_burst_pool *pool) {
  struct cf_arena scratch = cf_arena_scratch(budget->scratch);
  double priority = priority_to_drop(&scratch, pool, pool->held_bytes / 8 * 7);
  cf_arena_release(&scratch);
  if (priority == 0)
    return false;
  pool->least_priority = priority;
  pool->held_bytes = 0;
  uint32_t count = 0;
  for (uint32_t i = 0; i < pool->held_count; i++) {
    drop_bursts(&pool->held[i], priority);
    pool->held_bytes += process_bytes(&pool->held[i].drawn);
    if (pool->held[i].drawn.burst_count)
      pool->held[count++] = pool->held[i];
  }
  pool->held_count = count;
  return true;
}

/* The larger pool gives way, so each has half of the room and whatever the other leaves. */
static void keep_within_limit(struct cf_burst_budget *budget) {
  struct cf_burst_pool *pools = budget->pools;
  while (pools[0].held_bytes + pools[1].held_bytes > budget->limit_bytes) {
    int larger = pools[1].held_bytes > pools[0].held_bytes;
    if (!shrink(budget, &pools[larger]) && !shrink(budget, &pools[!larger]))
      return;
  }
}

void cf_budget_add(struct cf_burst_budget *budget, uint32_t process,
                   const struct cf_saved_process *saved, struct cf_chunk_span other_chunks,
                   struct cf_arena *memory) {
  if (saved->burst_count == 0)
    return;
  struct cf_held_process held = {{process, saved->burst_count, NULL, other_chunks}, NULL, *memory};
  *memory = cf_arena_scratch(memory);
  held.drawn.bursts =
      copy_bytes(&held.arena, saved->bursts, saved->burst_count * sizeof *saved->bursts);
  bool is_sharer = could_share_lines(saved);
  struct cf_burst_pool *pool =
      &budget->pools[is_sharer ? CF_POOL_OF_SHARERS : CF_POOL_OF_LONE_THREADS];
  for (uint32_t i = 0; i < saved->burst_count; i++) {
    held.drawn.bursts[i].process = process;
    pool->work += work_of(&saved->bursts[i]);
  }
  draw_chances(&held, is_sharer ? PAIRS_PER_SHARERS_SET : PAIRS_PER_LONE_SET,
               choose_seed(budget, process, saved));
  drop_bursts(&held, pool->least_priority);
  if (held.drawn.burst_count == 0)
    return;
  CF_APPEND(budget->scratch, pool->held, pool->held_count, held);
  pool->held_bytes += process_bytes(&held.drawn);
  keep_within_limit(budget);
}

/* ---- Weights ---- */

/* One over the chance that the burst had of being kept. */
static double weight_of(const struct cf_burst_pool *pool, struct chance chance) {
  return CF_MAX(pool->least_priority / chance.work_per_byte, 1);
}

/* The work of the pool is known, so the luck of the draw need not change it. */
static void weigh_bursts(const struct cf_burst_pool *pool) {
  double certain_work = 0;
  double drawn_work = 0;
  const struct cf_held_process *end = pool->held + pool->held_count;
  for (const struct cf_held_process *held = pool->held; held < end; held++)
    for (uint32_t i = 0; i < held->drawn.burst_count; i++) {
      double weight = weight_of(pool, held->chances[i]);
      *(weight > 1 ? &drawn_work : &certain_work) += weight * work_of(&held->drawn.bursts[i]);
    }
  for (const struct cf_held_process *held = pool->held; held < end; held++)
    for (uint32_t i = 0; i < held->drawn.burst_count; i++) {
      struct cf_burst *burst = &held->drawn.bursts[i];
      double weight = weight_of(pool, held->chances[i]);
      if (weight > 1)
        burst->header.represented_work =
            cf_whole_number(weight * work_of(burst) * ((pool->work - certain_work) / drawn_work));
    }
}

static int by_process(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_drawn_process *)left)->process,
                    ((const struct cf_drawn_process *)right)->process);
}

struct cf_drawn_process *cf_budget_finish(struct cf_burst_budget *budget, struct cf_arena *arena,
                                          uint32_t *count) {
  struct cf_drawn_process *drawn = NULL;
  *count = 0;
  for (struct cf_burst_pool *pool = budget->pools; pool < budget->pools + CF_POOL_COUNT; pool++) {
    if (pool->least_priority > 0)
      weigh_bursts(pool);
    for (uint32_t i = 0; i < pool->held_count; i++) {
      CF_APPEND(arena, drawn, *count, pool->held[i].drawn);
      cf_arena_adopt(arena, &pool->held[i].arena);
    }
  }
  cf_sort(arena, drawn, *count, sizeof *drawn, by_process, NULL);
  return drawn;
}
