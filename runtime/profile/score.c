#include "profile/score.h"

#include "support/numbers.h"

static uint32_t doublings_between(uint64_t count, uint64_t other_count) {
  uint64_t higher = CF_MAX(count, other_count);
  uint64_t lower = CF_MIN(count, other_count);
  return cf_floor_log2(lower ? higher / lower : higher);
}

uint64_t cf_pair_score(uint64_t count, uint64_t other_count) {
  uint32_t doublings = doublings_between(count, other_count);
  return doublings > 1 ? cf_multiply_saturating(doublings - 1, CF_MAX(count, other_count)) : 0;
}

/* Sums the group of fields that starts at `*next`, and moves past it. */
static uint64_t take_group(const struct cf_struct *record, uint32_t *next) {
  uint32_t group = record->fields[*next].score_group;
  uint64_t count = 0;
  for (; *next < record->field_count && record->fields[*next].score_group == group; ++*next)
    count = cf_add_saturating(count, cf_field_count(&record->fields[*next]));
  return count;
}

struct cf_boundary *cf_find_boundaries(struct cf_arena *arena, const struct cf_struct *record) {
  struct cf_boundary *boundaries = CF_NEW(arena, struct cf_boundary, record->field_count);
  uint64_t previous_count = 0;
  for (uint32_t first = 0, end = 0; first < record->field_count; first = end) {
    uint64_t count = take_group(record, &end);
    int32_t doublings = (int32_t)doublings_between(count, previous_count);
    if (first > 0 && cf_pair_score(count, previous_count))
      boundaries[first] = (struct cf_boundary){count > previous_count ? doublings : -doublings,
                                               CF_MAX(count, previous_count)};
    previous_count = count;
  }
  return boundaries;
}

uint64_t cf_difference_score(const struct cf_struct *record) {
  uint64_t score = 0;
  uint64_t previous_count = 0;
  for (uint32_t first = 0, end = 0; first < record->field_count; first = end) {
    uint64_t count = take_group(record, &end);
    if (first > 0)
      score = cf_add_saturating(score, cf_pair_score(count, previous_count));
    previous_count = count;
  }
  return score;
}
