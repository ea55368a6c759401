#include "analysis/search/patterns.h"

#include "support/map.h"
#include "support/numbers.h"
#include "support/resample.h"
#include "support/sort.h"

/* A visit, with hashes that sort similar visits next to each other. */
struct keyed_visit {
  uint64_t used_hash, hash;
  struct cf_visit visit;
};

static bool has_use(const struct cf_visits *visits, const struct cf_visit *visit, uint8_t use) {
  for (uint32_t i = 0; i < visits->piece_count; i++)
    if (visit->uses[i] & use)
      return true;
  return false;
}

static uint32_t commonest_stride(struct cf_arena *arena, const struct cf_visits *visits) {
  struct cf_map votes = {0};
  uint32_t stride = 0;
  uint32_t most = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++) {
    const struct cf_visit *visit = &visits->visits[i];
    uint32_t distance = visit->before_bytes ? visit->before_bytes : visit->after_bytes;
    if (!distance)
      continue;
    uint32_t *count = cf_map_entry(arena, &votes, distance);
    *count = *count == CF_MAP_ABSENT ? 1 : *count + 1;
    if (*count > most) {
      most = *count;
      stride = distance;
    }
  }
  return stride;
}

/* Keeps only what the cost depends on. A neighbour at another distance counts as other data.
 * Returns whether any order could make the visit miss. */
static bool normalise(struct cf_arena *arena, const struct cf_visits *visits, uint32_t stride,
                      struct keyed_visit *keyed) {
  struct cf_visit *visit = &keyed->visit;
  uint8_t kept = CF_PIECE_USED | CF_PIECE_CACHED;
  if (visit->before_bytes == stride && !visit->head_is_cached)
    kept |= CF_PIECE_BEFORE;
  else
    visit->head_is_cached |= has_use(visits, visit, CF_PIECE_BEFORE);
  if (visit->after_bytes == stride && !visit->tail_is_cached)
    kept |= CF_PIECE_AFTER;
  else
    visit->tail_is_cached |= has_use(visits, visit, CF_PIECE_AFTER);

  uint8_t *uses = CF_NEW(arena, uint8_t, visits->piece_count);
  bool can_miss = false;
  for (uint32_t i = 0; i < visits->piece_count; i++) {
    uses[i] = visits->pieces[i].is_middle ? 0 : visit->uses[i] & kept;
    if (uses[i] & CF_PIECE_CACHED)
      uses[i] &= ~CF_PIECE_USED;
    if (uses[i] & CF_PIECE_USED) {
      keyed->used_hash = (keyed->used_hash + i + 1) * CF_GOLDEN_RATIO;
      can_miss = true;
    }
  }
  visit->uses = uses;
  keyed->hash = (cf_hash_bytes(uses, visits->piece_count) * 2 + visit->head_is_cached) * 2 +
                visit->tail_is_cached;
  return can_miss && visit->weight > 0;
}

static int compare_visits(const void *left, const void *right, const void *context) {
  (void)context;
  const struct keyed_visit *a = left;
  const struct keyed_visit *b = right;
  if (a->used_hash != b->used_hash)
    return CF_COMPARE(a->used_hash, b->used_hash);
  if (a->visit.line_offset_bytes != b->visit.line_offset_bytes)
    return CF_COMPARE(a->visit.line_offset_bytes, b->visit.line_offset_bytes);
  return CF_COMPARE(a->hash, b->hash);
}

static void resample(struct cf_arena *arena, struct cf_patterns *patterns, uint32_t max_patterns) {
  double *weights = CF_NEW(arena, double, patterns->count);
  for (uint32_t i = 0; i < patterns->count; i++)
    weights[i] = patterns->visits[i].weight;
  cf_resample(weights, patterns->count, max_patterns);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < patterns->count; i++)
    if (weights[i] > 0) {
      patterns->visits[kept] = patterns->visits[i];
      patterns->visits[kept++].weight = weights[i];
    }
  patterns->count = kept;
}

struct cf_patterns cf_find_patterns(struct cf_arena *arena, const struct cf_visits *visits,
                                    uint32_t max_patterns) {
  struct cf_patterns patterns = {.stride_bytes = commonest_stride(arena, visits)};
  struct keyed_visit *keyed = CF_NEW(arena, struct keyed_visit, visits->visit_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++) {
    keyed[count] = (struct keyed_visit){.visit = visits->visits[i]};
    count += normalise(arena, visits, patterns.stride_bytes, &keyed[count]);
  }
  cf_sort(arena, keyed, count, sizeof *keyed, compare_visits, NULL);

  patterns.visits = CF_NEW(arena, struct cf_visit, count);
  for (uint32_t i = 0; i < count; i++)
    if (i > 0 && compare_visits(&keyed[i - 1], &keyed[i], NULL) == 0)
      patterns.visits[patterns.count - 1].weight += keyed[i].visit.weight;
    else
      patterns.visits[patterns.count++] = keyed[i].visit;
  resample(arena, &patterns, max_patterns);
  return patterns;
}
