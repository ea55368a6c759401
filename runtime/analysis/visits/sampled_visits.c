/* Picks touches at random, mostly those that miss, and looks around each in time for the visit that
 * it is part of. Time is counted in misses, since a line is evicted after about as many misses as
 * the cache has lines. A visit with many touches is more likely to be picked, so its weight is
 * divided by theirs. */
#include "analysis/visits/sampled_visits.h"

#include "analysis/visits/thresholds.h"
#include "profile/census.h"
#include "support/numbers.h"

enum { CHAINS = 4096 }; /* of the hash table from blocks to touches */

/* Picks one of a struct's touches each time that about `step` of weight has passed. */
struct picker {
  double hit_weight; /* a miss weighs 1 */
  double step, passed_weight, next_pick;
  uint32_t last_touch; /* the latest that was seen, plus 1 */
};

struct sampler {
  struct cf_arena *arena;
  const struct cf_trace *trace;
  struct cf_visits *all;
  struct picker *pickers;
  uint64_t random;
  int64_t steps_left;
  int64_t lifetime; /* of a line in the cache, in misses */

  /* The current burst, with its touches chained by block in order of time. */
  const struct cf_touch *touches;
  uint32_t *times, *next;
  uint32_t first[CHAINS];
};

/* One visit in the making. */
struct draft {
  struct sampler *sampler;
  const struct cf_visits *visits;
  uint32_t struct_index;
  int64_t address, size_bytes;
  int64_t start, end; /* in time */
  double pick_weight; /* of all its touches: how likely it was to be picked */
  int64_t last_line;
  struct cf_visit visit;
};

static void mark_pieces(struct draft *draft, int64_t offset, uint64_t bytes, uint8_t use) {
  const struct cf_visits *visits = draft->visits;
  if (!bytes)
    return;
  int64_t last_byte = offset + cf_floor_log2(bytes);
  for (uint32_t i = cf_first_piece_after(visits, offset + __builtin_ctzll(bytes));
       i < visits->piece_count && visits->pieces[i].start_bytes <= last_byte; i++)
    if (bytes &
        cf_byte_range(visits->pieces[i].start_bytes - offset, visits->pieces[i].end_bytes - offset))
      draft->visit.uses[i] |= use;
}

/* The next touch of a block from `index` on, before the visit's end; else CF_NONE. */
static uint32_t seek(struct draft *draft, uint32_t index, int64_t block) {
  struct sampler *sampler = draft->sampler;
  for (; index != CF_NONE && sampler->times[index] < draft->end; index = sampler->next[index]) {
    sampler->steps_left--;
    if ((int64_t)sampler->touches[index].block == block &&
        sampler->times[index] >= draft->start - sampler->lifetime)
      return index;
  }
  return CF_NONE;
}

static uint32_t first_touch(struct draft *draft, int64_t block) {
  draft->sampler->steps_left--;
  return seek(draft, draft->sampler->first[(uint64_t)block % CHAINS], block);
}

static uint32_t next_touch(struct draft *draft, uint32_t index, int64_t block) {
  return seek(draft, draft->sampler->next[index], block);
}

/* Notes a touch of bytes that lie outside the object but on its first or last line. */
static void note_neighbour(struct draft *draft, const struct cf_touch *touch, bool is_before) {
  struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS];
  uint32_t count = cf_touched_objects(draft->sampler->trace, touch, objects);
  for (uint32_t i = 0; i < count; i++) {
    int64_t distance = (objects[i].address - draft->address) * (is_before ? -1 : 1);
    if (objects[i].struct_index == draft->struct_index && distance >= draft->size_bytes) {
      uint32_t *nearest = is_before ? &draft->visit.before_bytes : &draft->visit.after_bytes;
      *nearest = *nearest ? CF_MIN(*nearest, (uint32_t)distance) : (uint32_t)distance;
      return;
    }
  }
  *(is_before ? &draft->visit.head_is_cached : &draft->visit.tail_is_cached) = true;
}

static void count_block(struct draft *draft, int64_t block, uint64_t used, uint64_t cached) {
  const struct cf_trace *trace = draft->sampler->trace;
  int64_t line = block >> (trace->line_shift - trace->block_shift);
  draft->visit.lines += line != draft->last_line;
  draft->last_line = line;
  draft->visit.used_bytes += __builtin_popcountll(used);
  draft->visit.fetched_used_bytes += __builtin_popcountll(used & ~cached);
}

/* Notes what the visit used of one block, and what was cached there already. */
static void read_block(struct draft *draft, int64_t block) {
  const struct sampler *sampler = draft->sampler;
  int64_t offset = (block << sampler->trace->block_shift) - draft->address;
  uint64_t inside = cf_byte_range(-offset, draft->size_bytes - offset);
  uint64_t below = cf_byte_range(INT32_MIN, -offset);
  uint64_t used = 0;
  uint64_t cached = 0;
  /* Whether an earlier touch could explain a hit. In a long line, one of another block could. */
  bool is_explained = sampler->trace->line_shift > sampler->trace->block_shift;
  for (uint32_t i = first_touch(draft, block); i != CF_NONE; i = next_touch(draft, i, block)) {
    const struct cf_touch *touch = &sampler->touches[i];
    uint64_t own = touch->bytes & inside;
    if (touch->missed && !used)
      cached = 0; /* the line was evicted sooner than `lifetime` says */
    if (own && sampler->times[i] >= draft->start) {
      if (!used && !touch->missed && !is_explained)
        cached = own; /* the line stayed longer than `lifetime` says */
      used |= own;
      draft->visit.misses += touch->missed;
      draft->pick_weight += touch->missed ? 1 : sampler->pickers[draft->struct_index].hit_weight;
    } else {
      cached |= own;
    }
    is_explained = true;
    if (touch->bytes & below)
      note_neighbour(draft, touch, true);
    if (touch->bytes & ~inside & ~below)
      note_neighbour(draft, touch, false);
  }
  mark_pieces(draft, offset, used, CF_PIECE_USED);
  mark_pieces(draft, offset, cached, CF_PIECE_CACHED);
  if (used)
    count_block(draft, block, used, cached);
}

/* Of two neighbours that use one line, the first takes the miss. So only the touches before the one
 * at index `end` count. */
static void read_neighbour(struct draft *draft, int64_t address, int64_t end, uint8_t use) {
  const struct sampler *sampler = draft->sampler;
  uint32_t shift = sampler->trace->block_shift;
  for (int64_t block = CF_MAX(address, 0) >> shift; block << shift < address + draft->size_bytes;
       block++) {
    uint64_t bytes = 0;
    for (uint32_t i = first_touch(draft, block); i < end; i = next_touch(draft, i, block))
      bytes |= sampler->touches[i].bytes;
    mark_pieces(draft, (block << shift) - address, bytes, use);
  }
}

static uint32_t first_touch_of_visit(struct draft *draft) {
  const struct sampler *sampler = draft->sampler;
  uint32_t shift = sampler->trace->block_shift;
  uint32_t first = CF_NONE;
  for (int64_t block = draft->address >> shift; block << shift < draft->address + draft->size_bytes;
       block++) {
    int64_t start = draft->address - (block << shift);
    uint64_t inside = cf_byte_range(start, start + draft->size_bytes);
    for (uint32_t i = first_touch(draft, block); i < first; i = next_touch(draft, i, block))
      if ((sampler->touches[i].bytes & inside) && sampler->times[i] >= draft->start)
        first = i;
  }
  return first;
}

static void read_neighbours(struct draft *draft) {
  const struct cf_visit *visit = &draft->visit;
  if (!visit->before_bytes && !visit->after_bytes)
    return;
  uint32_t first = first_touch_of_visit(draft);
  if (visit->before_bytes)
    read_neighbour(draft, draft->address - visit->before_bytes, first, CF_PIECE_BEFORE);
  if (visit->after_bytes)
    read_neighbour(draft, draft->address + visit->after_bytes, first, CF_PIECE_AFTER);
}

/* Where malloc's stride is a whole number of lines, one object that starts on a line by chance puts
 * all the later ones there too. */
static bool looks_aligned(const struct cf_trace *trace, const struct cf_touched_object *outermost) {
  uint32_t line_bytes = trace->cache.line_bytes;
  const struct cf_struct *record = &trace->profile->structs[outermost->struct_index];
  return outermost->address % line_bytes == 0 &&
         cf_allocation_bytes(trace->profile, record->size_bytes) % line_bytes != 0;
}

static void add_visit(struct sampler *sampler, const struct cf_touched_object *outermost,
                      const struct cf_touched_object *object, int64_t time, double passed_weight) {
  const struct cf_trace *trace = sampler->trace;
  struct cf_visits *visits = &sampler->all[object->struct_index];
  uint32_t line_bytes = trace->cache.line_bytes;
  sampler->steps_left -= visits->piece_count / PIECES_PER_STEP;
  struct draft draft = {
      .sampler = sampler,
      .visits = visits,
      .struct_index = object->struct_index,
      .address = object->address,
      .size_bytes = (int64_t)visits->record->size_bytes,
      .start = time - sampler->lifetime / 2,
      .end = time + sampler->lifetime / 2 + 1,
      .last_line = -1,
      .visit = {.uses = CF_NEW(sampler->arena, uint8_t, visits->piece_count),

                .looks_aligned = looks_aligned(trace, outermost),
                .line_offset_bytes = (uint32_t)object->address & (line_bytes - 1)},
  };
  int64_t start = draft.address - draft.visit.line_offset_bytes;
  int64_t end = (int64_t)cf_round_up(draft.address + draft.size_bytes, line_bytes);
  for (int64_t block = start >> trace->block_shift; block < end >> trace->block_shift; block++)
    read_block(&draft, block);
  read_neighbours(&draft);
  if (draft.pick_weight > 0) {
    draft.visit.weight = passed_weight / draft.pick_weight;
    CF_APPEND(sampler->arena, visits->visits, visits->visit_count, draft.visit);
  }
}

static void index_burst(struct sampler *sampler, const struct cf_trace_burst *burst) {
  uint32_t count = burst->end - burst->first;
  sampler->touches = sampler->trace->touches + burst->first;
  memset(sampler->first, 0xff, sizeof sampler->first);
  for (uint32_t i = count; i--;) {
    uint32_t *first = &sampler->first[sampler->touches[i].block % CHAINS];
    sampler->next[i] = *first;
    *first = i;
  }
  for (uint32_t i = 0, time = 0; i < count; i++) {
    sampler->times[i] = time;
    time += sampler->touches[i].missed;
  }
}

/* The steps vary, or they could coincide with a loop's period. */
static double random_step(struct sampler *sampler, const struct picker *picker) {
  enum { LEVELS = 1024 };
  return picker->step * (0.5 + cf_random_below(&sampler->random, LEVELS) / (double)LEVELS);
}

static int64_t lifetime_of(const struct cf_trace *trace, uint32_t library_lines) {
  uint32_t lines = trace->cache.size_bytes >> trace->line_shift;
  return (lines - CF_MIN(library_lines, lines / 2)) * LIFETIME_PERCENT_OF_LINES / 100;
}

static void sample_burst(struct sampler *sampler, const struct cf_trace_burst *burst) {
  sampler->lifetime = lifetime_of(sampler->trace, burst->library_lines);
  index_burst(sampler, burst);
  for (uint32_t index = burst->first_counted; index < burst->end; index++) {
    const struct cf_touch *touch = &sampler->trace->touches[index];
    struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS];
    uint32_t count = cf_touched_objects(sampler->trace, touch, objects);
    for (uint32_t i = 0; i < count; i++) {
      struct picker *picker = &sampler->pickers[objects[i].struct_index];
      if (picker->step == 0 || picker->last_touch == index + 1)
        continue;
      picker->last_touch = index + 1;
      picker->passed_weight += touch->missed ? burst->weight : burst->weight * picker->hit_weight;
      if (picker->passed_weight < picker->next_pick || sampler->steps_left < 0 ||
          objects[i].address < 0)
        continue;
      add_visit(sampler, &objects[0], &objects[i], sampler->times[index - burst->first],
                picker->passed_weight);
      picker->passed_weight = 0;
      picker->next_pick = random_step(sampler, picker);
    }
  }
}

/* Hits are picked too: another order may make them miss. */
static void plan_struct(struct sampler *sampler, uint32_t struct_index, uint32_t effort) {
  const struct cf_trace *trace = sampler->trace;
  const struct cf_struct_tally *tally = &trace->tallies[struct_index];
  struct cf_visits *visits = &sampler->all[struct_index];
  *visits = cf_visits_new(sampler->arena, &trace->profile->structs[struct_index]);
  /* A visit lasts as long as a line stays in the cache. */
  double run_in_visits = (trace->misses + 1) / (double)CF_MAX(lifetime_of(trace, 0), 1);
  visits->room_misses = CF_MIN(trace->misses_per_lost_line / run_in_visits, MAX_ROOM_MISSES);
  double wanted = tally->misses > 0 ? VISITS_PER_EFFORT * tally->misses / trace->misses : 0;
  wanted =
      CF_MIN(CF_MIN(wanted, MAX_STRUCT_VISITS), MAX_USES_PER_STRUCT / (visits->piece_count + 1.0));
  wanted = CF_MIN(wanted, MAX_BYTES_PER_STRUCT / (double)visits->record->size_bytes);
  wanted = CF_MAX(wanted * effort, MIN_STRUCT_VISITS);

  struct picker *picker = &sampler->pickers[struct_index];
  bool is_mostly_hit = tally->misses > 0 && tally->hits > tally->misses / MISS_PICKS_PER_HIT_PICK;
  picker->hit_weight = is_mostly_hit ? tally->misses / MISS_PICKS_PER_HIT_PICK / tally->hits : 1;
  picker->step = (tally->misses + tally->hits * picker->hit_weight) / wanted;
  picker->next_pick = random_step(sampler, picker) / 2;
}

struct cf_visits *cf_sample_visits(struct cf_arena *arena, const struct cf_trace *trace,
                                   uint32_t effort) {
  effort = CF_MIN(effort, MAX_VISIT_EFFORT);
  uint32_t struct_count = trace->profile->struct_count;
  uint32_t longest = 0;
  for (uint32_t i = 0; i < trace->burst_count; i++)
    longest = CF_MAX(longest, trace->bursts[i].end - trace->bursts[i].first);
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct sampler *sampler = CF_NEW(&scratch, struct sampler, 1);
  struct cf_visits *all = CF_NEW(arena, struct cf_visits, struct_count);
  sampler->arena = arena;
  sampler->trace = trace;
  sampler->all = all;
  sampler->pickers = CF_NEW(&scratch, struct picker, struct_count);
  sampler->steps_left = (int64_t)effort * STEPS_PER_EFFORT;
  sampler->times = CF_NEW(&scratch, uint32_t, longest);
  sampler->next = CF_NEW(&scratch, uint32_t, longest);
  for (uint32_t i = 0; i < struct_count; i++)
    if (trace->tallies[i].sampled_touches >= MIN_SAMPLED_TOUCHES)
      plan_struct(sampler, i, effort);
  for (uint32_t i = 0; i < trace->burst_count; i++)
    sample_burst(sampler, &trace->bursts[i]);
  cf_arena_release(&scratch);
  return all;
}
