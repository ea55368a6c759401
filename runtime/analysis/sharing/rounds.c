#include "analysis/sharing/rounds.h"

#include "support/map.h"
#include "support/numbers.h"

static void join(struct cf_round *round, const struct cf_burst *burst) {
  for (uint32_t i = 0; i < round->burst_count; i++)
    if (round->bursts[i]->header.thread == burst->header.thread)
      return;
  if (round->burst_count < CF_MAX_THREADS_PER_ROUND)
    round->bursts[round->burst_count++] = burst;
}

struct cf_round *cf_list_rounds(struct cf_arena *arena, const struct cf_profile *profile,
                                uint32_t *round_count) {
  struct cf_round *rounds = NULL;
  struct cf_map indices = {0};
  *round_count = 0;
  for (uint32_t first = 0, end; first < profile->burst_count; first = end) {
    const struct cf_burst *bursts = profile->bursts;
    bool has_threads = false;
    for (end = first; end < profile->burst_count && bursts[end].process == bursts[first].process;
         end++)
      has_threads |= bursts[end].header.thread != bursts[first].header.thread;
    for (uint32_t i = first; has_threads && i < end; i++) {
      uint64_t key = (uint64_t)bursts[i].process << 32 | bursts[i].header.round;
      uint32_t *index = cf_map_entry(arena, &indices, key);
      if (*index >= *round_count) {
        *index = *round_count;
        CF_APPEND(arena, rounds, *round_count, (struct cf_round){0});
      }
      join(&rounds[*index], &bursts[i]);
    }
  }
  return rounds;
}

static double span_ns(uint64_t start_ns, uint64_t end_ns) {
  return end_ns >= start_ns ? (double)(end_ns - start_ns) : -(double)(start_ns - end_ns);
}

enum cf_overlap cf_overlap_of(const struct cf_burst_chunk *one,
                              const struct cf_burst_chunk *other) {
  uint64_t first_end_ns = CF_MIN(one->end_ns, other->end_ns);
  /* Wherever their idle times fell, both ran for this long at once. */
  double together_ns = span_ns(CF_MAX(one->start_ns, other->start_ns), first_end_ns) -
                       (double)one->idle_ns - (double)other->idle_ns;
  double one_ns = span_ns(one->start_ns, one->end_ns);
  double other_ns = span_ns(other->start_ns, other->end_ns);
  if (together_ns > 0 && together_ns >= CF_MIN(one_ns, other_ns) / 2) {
    bool were_awake =
        CF_MAX(one->awake_ns, other->awake_ns) <= CF_MIN(one->start_ns, other->start_ns);
    return were_awake && together_ns >= CF_MAX(one_ns, other_ns) / 2 ? CF_OVERLAP_FULL
                                                                     : CF_OVERLAP_PARTIAL;
  }
  /* A thread that wakes another may lose its core to it, and so seem never to wait itself. */
  if (CF_MAX(one->awake_ns, other->awake_ns) <= CF_MIN(one->ready_ns, other->ready_ns) &&
      CF_MAX(one->ready_ns, other->ready_ns) <= first_end_ns)
    return CF_OVERLAP_PARTIAL;
  return CF_OVERLAP_NONE;
}

void cf_add_use_times(struct cf_use_times *times, struct cf_use_times more) {
  if (!times->first_end_ns || more.first_end_ns < times->first_end_ns)
    times->first_end_ns = more.first_end_ns;
  times->last_start_ns = CF_MAX(times->last_start_ns, more.last_start_ns);
}

bool cf_uses_alternate(const struct cf_use_times times[2]) {
  return times[0].last_start_ns >= times[1].first_end_ns &&
         times[1].last_start_ns >= times[0].first_end_ns;
}
