#include "analysis/visits.h"

#include "analysis/layout.h"
#include "support/numbers.h"
#include "support/sort.h"

enum {
  PIECE_BYTES = 8,
  /* Of a longer member, only this much at each end is split into pieces. */
  MAX_SPLIT_BYTES = 256,
  END_BYTES = 64,
  /* Counts within this ratio of one another make one visit. */
  CLOSE_COUNT_PERCENT = 85,
  MAX_COUNT_VISITS = 64,
};

static void split_into_pieces(struct cf_arena *arena, struct cf_visits *visits, uint32_t member,
                              uint32_t start, uint32_t end) {
  for (; start < end; start += PIECE_BYTES)
    CF_APPEND(arena, visits->pieces, visits->piece_count,
              (struct cf_piece){member, start, CF_MIN(start + PIECE_BYTES, end), false});
}

struct cf_visits cf_visits_new(struct cf_arena *arena, const struct cf_struct *record) {
  struct cf_visits visits = {.record = record};
  uint64_t covered = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    uint64_t start = cf_member_start(&record->members[i]);
    uint64_t end = CF_MIN(cf_member_end(&record->members[i]), record->size_bytes);
    /* The alternatives of a union get pieces only for the bytes that none before them has. */
    if (start + 1 < covered || !(record->members[i].flags & CF_MEMBER_BIT_FIELD))
      start = CF_MAX(start, covered);
    if (start >= end || end < covered || !record->members[i].size_bits)
      continue;
    covered = end;
    if (end - start > MAX_SPLIT_BYTES) {
      split_into_pieces(arena, &visits, i, (uint32_t)start, (uint32_t)start + END_BYTES);
      CF_APPEND(arena, visits.pieces, visits.piece_count,
                (struct cf_piece){i, (uint32_t)start + END_BYTES, (uint32_t)end - END_BYTES, true});
      start = end - END_BYTES;
    }
    split_into_pieces(arena, &visits, i, (uint32_t)start, (uint32_t)end);
  }
  return visits;
}

uint32_t cf_first_piece_after(const struct cf_visits *visits, int64_t offset_bytes) {
  uint32_t low = 0;
  for (uint32_t high = visits->piece_count; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (visits->pieces[middle].end_bytes <= offset_bytes)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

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
