#include "analysis/visits/visits.h"

#include "analysis/layout/layout.h"
#include "analysis/visits/thresholds.h"
#include "support/bisect.h"
#include "support/numbers.h"

static void cut_into_pieces(struct cf_arena *arena, struct cf_visits *visits, uint32_t member,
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
    if (end - start > MAX_FULLY_CUT_BYTES) {
      cut_into_pieces(arena, &visits, i, (uint32_t)start, (uint32_t)start + CUT_END_BYTES);
      CF_APPEND(arena, visits.pieces, visits.piece_count,
                (struct cf_piece){i, (uint32_t)start + CUT_END_BYTES, (uint32_t)end - CUT_END_BYTES,
                                  true});
      start = end - CUT_END_BYTES;
    }
    cut_into_pieces(arena, &visits, i, (uint32_t)start, (uint32_t)end);
  }
  return visits;
}

struct cf_visits cf_add_cost_of_room(struct cf_arena *arena, const struct cf_visits *visits) {
  struct cf_visits all = *visits;
  if (visits->room_misses < MIN_ROOM_MISSES)
    return all;
  all.visits = CF_NEW(arena, struct cf_visit, (size_t)2 * visits->visit_count);
  for (uint32_t index = 0; index < visits->visit_count; index++) {
    struct cf_visit copy = all.visits[index] = visits->visits[index];
    copy.weight *= visits->room_misses;
    copy.uses = CF_NEW(arena, uint8_t, visits->piece_count);
    for (uint32_t i = 0; i < visits->piece_count; i++)
      copy.uses[i] = visits->visits[index].uses[i] & ~CF_PIECE_CACHED;
    all.visits[all.visit_count++] = copy;
  }
  return all;
}

double cf_cost_of_room(const struct cf_visits *visits) {
  double lines = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++)
    lines += visits->visits[i].weight * visits->visits[i].lines;
  return visits->room_misses < MIN_ROOM_MISSES ? 0 : lines * visits->room_misses;
}

double cf_visits_weight(const struct cf_visits *visits) {
  double weight = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++)
    weight += visits->visits[i].weight;
  return weight;
}

static bool ends_by(const void *piece, const void *offset_bytes) {
  return ((const struct cf_piece *)piece)->end_bytes <= *(const int64_t *)offset_bytes;
}

uint32_t cf_first_piece_after(const struct cf_visits *visits, int64_t offset_bytes) {
  return cf_count_before(visits->pieces, visits->piece_count, sizeof *visits->pieces, ends_by,
                         &offset_bytes);
}
