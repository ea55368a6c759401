#include "analysis/search/heap_shifts.h"

#include "analysis/search/thresholds.h"
#include "profile/allocator.h"
#include "support/numbers.h"

static struct cf_visits with_room_for(struct cf_arena *arena, const struct cf_visits *visits,
                                      size_t count) {
  struct cf_visits empty = *visits;
  empty.visits = CF_NEW(arena, struct cf_visit, count);
  empty.visit_count = 0;
  return empty;
}

struct cf_heap_shifts cf_find_heap_shifts(const struct cf_visits *visits, uint32_t line_bytes) {
  uint32_t step_bytes = CF_MAX(CF_MAX(visits->record->align_bytes, CF_MALLOC_ALIGN_BYTES),
                               line_bytes / MAX_LINE_OFFSETS);
  uint32_t count = CF_MAX(line_bytes / step_bytes, 1);
  double weights[MAX_LINE_OFFSETS] = {0};
  double aligned_weight = 0;
  for (const struct cf_visit *visit = visits->visits; visit < visits->visits + visits->visit_count;
       visit++) {
    weights[visit->line_offset_bytes / step_bytes] += visit->weight;
    aligned_weight += visit->looks_aligned ? visit->weight : 0;
  }
  double all_weight = cf_visits_weight(visits);
  bool is_even = true;
  for (uint32_t i = 0; i < count; i++)
    is_even &= weights[i] * count >= MIN_SHARE_OF_EVEN_WEIGHT * all_weight;
  return (struct cf_heap_shifts){line_bytes, step_bytes, is_even ? 1 : count,
                                 aligned_weight >= MIN_ALIGNED_SHARE * all_weight};
}

static void add_shifted(struct cf_visits *to, const struct cf_visits *visits,
                        const struct cf_heap_shifts *shifts, uint32_t steps, double share) {
  for (uint32_t i = 0; i < visits->visit_count; i++) {
    struct cf_visit visit = visits->visits[i];
    visit.line_offset_bytes =
        (visit.line_offset_bytes + steps * shifts->step_bytes) % shifts->line_bytes;
    visit.weight *= share;
    to->visits[to->visit_count++] = visit;
  }
}

struct cf_visits cf_shift_visits(struct cf_arena *arena, const struct cf_visits *visits,
                                 const struct cf_heap_shifts *shifts, uint32_t steps) {
  struct cf_visits shifted = with_room_for(arena, visits, visits->visit_count);
  add_shifted(&shifted, visits, shifts, steps, 1);
  return shifted;
}

struct cf_visits cf_mix_shifts(struct cf_arena *arena, const struct cf_visits *visits,
                               const struct cf_heap_shifts *shifts) {
  struct cf_visits mixed =
      with_room_for(arena, visits, (size_t)visits->visit_count * shifts->count);
  double weight = shifts->are_unlikely ? UNLIKELY_SHIFT_WEIGHT : SHIFT_WEIGHT;
  double all_weight = 1 + weight * (shifts->count - 1);
  for (uint32_t steps = 0; steps < shifts->count; steps++)
    add_shifted(&mixed, visits, shifts, steps, (steps ? weight : 1) / all_weight);
  return mixed;
}
