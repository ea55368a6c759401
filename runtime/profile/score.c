#include "profile/score.h"

#include "support/numbers.h"

uint64_t cf_pair_score(uint64_t count, uint64_t other_count) {
  uint64_t higher = CF_MAX(count, other_count);
  uint64_t lower = CF_MIN(count, other_count);
  uint32_t doublings = cf_floor_log2(lower ? higher / lower : higher);
  return doublings > 1 ? cf_multiply_saturating(doublings - 1, higher) : 0;
}

uint64_t cf_difference_score(const struct cf_struct *record) {
  uint64_t score = 0;
  uint64_t previous_count = 0;
  for (uint32_t first = 0, end = 0; first < record->field_count; first = end) {
    uint32_t group = record->fields[first].score_group;
    uint64_t count = 0;
    for (; end < record->field_count && record->fields[end].score_group == group; end++)
      count = cf_add_saturating(count, cf_field_count(&record->fields[end]));
    if (first > 0)
      score = cf_add_saturating(score, cf_pair_score(count, previous_count));
    previous_count = count;
  }
  return score;
}
