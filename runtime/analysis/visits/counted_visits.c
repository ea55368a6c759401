#include "analysis/visits/counted_visits.h"

#include "analysis/layout/layout.h"
#include "analysis/visits/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

static int compare_descending(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* Counts cannot tell which bytes of a long member are used, so its first line stands for it. */
static void add_count_visit(struct cf_arena *arena, struct cf_visits *visits,
                            const uint64_t *member_counts, uint64_t least_count, double weight,
                            uint32_t line_bytes) {
  struct cf_visit visit = {.weight = weight, .uses = CF_NEW(arena, uint8_t, visits->piece_count)};
  for (uint32_t i = 0; i < visits->piece_count; i++) {
    const struct cf_piece *piece = &visits->pieces[i];
    const struct cf_member *member = &visits->record->members[piece->member];
    if (member_counts[piece->member] >= least_count &&
        piece->start_bytes - cf_member_start(member) < line_bytes)
      visit.uses[i] = CF_PIECE_USED;
  }
  CF_APPEND(arena, visits->visits, visits->visit_count, visit);
}

struct cf_visits cf_visits_from_counts(struct cf_arena *arena, const struct cf_struct *record,
                                       uint32_t line_bytes) {
  struct cf_visits visits = cf_visits_new(arena, record);
  uint64_t *counts = CF_NEW(arena, uint64_t, record->member_count);
  for (uint32_t i = 0; i < record->field_count; i++) {
    const struct cf_field *field = &record->fields[i];
    if (field->member < record->member_count)
      counts[field->member] = cf_add_saturating(counts[field->member], cf_field_count(field));
  }
  uint64_t *levels = CF_NEW(arena, uint64_t, (size_t)record->member_count + 1);
  memcpy(levels, counts, record->member_count * sizeof *counts);
  cf_sort(arena, levels, record->member_count, sizeof *levels, compare_descending, NULL);
  for (uint32_t first = 0, end = 0; levels[first] && visits.visit_count < MAX_COUNT_VISITS;
       first = end) {
    while (levels[end] && (double)levels[end] * 100 >= (double)levels[first] * CLOSE_COUNT_PERCENT)
      end++;
    add_count_visit(arena, &visits, counts, levels[end - 1], (double)(levels[first] - levels[end]),
                    line_bytes);
  }
  return visits;
}
