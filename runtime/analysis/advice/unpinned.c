#include "analysis/advice/unpinned.h"

#include "analysis/advice/thresholds.h"
#include "analysis/layout/layout.h"
#include "analysis/result/pins.h"
#include "support/numbers.h"

/* The lowest strength from `least` on that a broken pin has, or CF_NONE. The strongest are left
 * out: with them back, nothing would be set aside. */
static uint32_t next_strength(const struct cf_struct *record, const bool *is_broken,
                              uint32_t least) {
  uint32_t next = CF_NONE;
  uint32_t strongest = 0;
  for (uint32_t i = 0; i < record->pin_count; i++) {
    uint32_t strength = cf_pin_strength(&record->pins[i]);
    if (is_broken[i] && strength >= least) {
      next = CF_MIN(next, strength);
      strongest = CF_MAX(strongest, strength);
    }
  }
  return next < strongest ? next : CF_NONE;
}

/* A copy of the struct with the pins that are not broken, and those of this strength. */
static struct cf_struct with_pins_back(struct cf_arena *arena, const struct cf_struct *record,
                                       const bool *is_broken, uint32_t strength) {
  struct cf_struct copy = *record;
  copy.pins = CF_NEW(arena, struct cf_pin, record->pin_count);
  copy.pin_count = 0;
  for (uint32_t i = 0; i < record->pin_count; i++)
    if (!is_broken[i] || cf_pin_strength(&record->pins[i]) == strength)
      copy.pins[copy.pin_count++] = record->pins[i];
  return copy;
}

static double saving_of(struct cf_search_result result) {
  return result.layout ? result.present_misses - result.misses : 0;
}

static struct cf_suggestion *search(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                    const struct cf_visits *visits, bool may_shrink,
                                    uint64_t instructions, double least_saving_misses) {
  const struct cf_struct *record = visits->record;
  const struct cf_struct *unpinned = cf_without_liftable_pins(scratch, record);
  struct cf_search_result best = cf_search_with_pins(adviser, scratch, visits, unpinned, may_shrink,
                                                     least_saving_misses, instructions);
  if (!best.layout || saving_of(best) < least_saving_misses)
    return NULL;
  /* A free search breaks a pin for the slightest gain. The weak ones are put back, in turn. */
  double enough_misses = CF_MAX(saving_of(best) * MIN_SHARE_WITH_PINS_BACK, least_saving_misses);
  for (uint32_t tries = 0, strength = 0; tries < MAX_SEARCHES_WITH_PINS_BACK; tries++, strength++) {
    const bool *is_broken = cf_layout_broken_pins(scratch, record, best.layout);
    strength = next_strength(record, is_broken, strength);
    if (strength == CF_NONE)
      break;
    struct cf_struct held = with_pins_back(scratch, record, is_broken, strength);
    struct cf_search_result result = cf_search_with_pins(
        adviser, scratch, visits, &held, may_shrink, enough_misses, instructions / 2);
    if (result.layout && saving_of(result) >= enough_misses)
      best = result;
  }
  return cf_layout_honours_pins(scratch, record, best.layout) ? NULL : best.layout;
}

struct cf_suggestion *cf_search_unpinned(const struct cf_adviser *adviser,
                                         const struct cf_visits *visits, bool may_shrink,
                                         uint64_t instructions, double least_saving_misses) {
  struct cf_arena scratch = cf_arena_scratch(adviser->arena);
  struct cf_suggestion *layout =
      search(adviser, &scratch, visits, may_shrink, instructions, least_saving_misses);
  cf_arena_release(&scratch);
  return layout;
}
