#include "undo.h"

#include "analysis/earlier_layouts.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <math.h>

/* Bounds the time: only the changed structs that miss most are replayed. */
enum { MAX_REPLAYS = 32 };

/* A measurement that stands out from its noise needs no model. One that does not still bounds what
 * the model may claim. */
static void refine(struct cf_cost_change *cost, double rise, bool is_significant) {
  double measured_rise = cost->after - cost->before;
  if (fabs(measured_rise) > cost->noise || fabs(rise - measured_rise) > cost->noise)
    return;
  double before = CF_MAX(cost->after - rise, 0);
  *cost = (struct cf_cost_change){before, cost->after, is_significant || rise < 0 ? 0 : cost->noise,
                                  true};
}

static int most_misses_first(const void *left, const void *right, const void *context) {
  const struct cf_struct_change *changes = context;
  return CF_COMPARE(changes[*(const uint32_t *)right].after->misses,
                    changes[*(const uint32_t *)left].after->misses);
}

/* An embedded struct must shrink before the one that holds it. */
static int smallest_first(const void *left, const void *right, const void *context) {
  const struct cf_struct_change *changes = context;
  return CF_COMPARE(changes[*(const uint32_t *)left].after->record->size_bytes,
                    changes[*(const uint32_t *)right].after->record->size_bytes);
}

void cf_replay_old_layouts(struct cf_arena *arena, const struct cf_analysis *after,
                           struct cf_comparison *comparison) {
  struct cf_struct_change *changes = comparison->changes;
  uint32_t *order = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < comparison->change_count; i++)
    if (changes[i].after->misses && cf_can_replay(changes[i].before->record) &&
        cf_can_replay(changes[i].after->record))
      CF_APPEND(arena, order, count, i);
  if (count == 0)
    return;
  cf_sort(arena, order, count, sizeof *order, most_misses_first, changes);
  count = CF_MIN(count, MAX_REPLAYS);
  cf_sort(arena, order, count, sizeof *order, smallest_first, changes);

  struct cf_earlier_layout layouts[MAX_REPLAYS];
  for (uint32_t i = 0; i < count; i++) {
    const struct cf_struct_change *change = &changes[order[i]];
    layouts[i] = (struct cf_earlier_layout){.before = change->before->record,
                                            .after = change->after->record,
                                            .origins = change->layout.origins};
  }
  cf_replay_earlier_layouts(arena, after, CF_MEASURING_EFFORT, layouts, count);
  double total_rise = 0;
  for (uint32_t i = 0; i < count; i++) {
    double rise = layouts[i].saved_misses / comparison->work_ratio;
    double doubted_misses = layouts[i].is_whole ? changes[order[i]].doubted_misses : 0;
    changes[order[i]].cost.noise += doubted_misses;
    comparison->total.noise += doubted_misses;
    refine(&changes[order[i]].cost, rise, layouts[i].is_significant);
    total_rise += rise;
  }
  refine(&comparison->total, total_rise, true);
}
