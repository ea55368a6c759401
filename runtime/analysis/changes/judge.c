#include "analysis/changes/judge.h"

#include "analysis/advice/thresholds.h"
#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "analysis/replay/slots.h"
#include "analysis/trace/stride.h"
#include "support/numbers.h"

#include <float.h>

static bool is_sampled(const struct cf_judge *judge, const struct cf_struct_analysis *entry) {
  const struct cf_trace *trace = judge->samples.trace;
  return trace && entry->has_misses &&
         trace->tallies[cf_struct_index(judge->adviser, entry)].sampled_misses >=
             MIN_SAMPLED_MISSES;
}

double cf_cost_share(const struct cf_judge *judge, const struct cf_struct_analysis *entry) {
  const struct cf_trace *trace = judge->samples.trace;
  if (!is_sampled(judge, entry) || (double)entry->misses < cf_notable_misses(trace))
    return 0;
  return CF_MAX((double)entry->misses / trace->misses, entry->waits.share);
}

double cf_least_saved_bytes(const struct cf_judge *judge, double share_of_heap) {
  const struct cf_census *census = judge->adviser->analysis->profile->census;
  if (!census)
    return DBL_MAX;
  return CF_MAX(CF_MAX(share_of_heap, MIN_SHRINK_SHARE_OF_HEAP) * (double)census->peak.bytes,
                (double)NOTABLE_BYTES);
}

/* Whether the touches around this one reach other data just before or behind its object. */
static bool uses_neighbour(const struct cf_trace *trace, const struct cf_trace_burst *burst,
                           uint32_t index) {
  const struct cf_touch *touch = &trace->touches[index];
  const struct cf_nesting *nesting = &trace->nestings[touch->owner];
  int64_t start = cf_block_address(trace, touch) - touch->offset_bytes;
  for (uint32_t i = index - CF_MIN(index - burst->first, MAX_TOUCHES_FROM_POINTER);
       i < CF_MIN(index + MAX_TOUCHES_FROM_POINTER, burst->end); i++) {
    const struct cf_touch *other = &trace->touches[i];
    int64_t offset_bytes =
        cf_block_address(trace, other) + __builtin_ctzll(other->bytes | UINT64_C(1) << 63) - start;
    bool is_beside = offset_bytes < 0
                         ? offset_bytes >= -MAX_NEIGHBOUR_BYTES
                         : offset_bytes >= nesting->size_bytes &&
                               offset_bytes < nesting->size_bytes + MAX_NEIGHBOUR_BYTES;
    if (is_beside && !cf_is_touch_of(trace, other, nesting->filled_by))
      return true;
  }
  return false;
}

static struct cf_own_misses *count_own_misses(struct cf_arena *arena,
                                              const struct cf_trace *trace) {
  struct cf_own_misses *all = CF_NEW(arena, struct cf_own_misses, trace->profile->struct_count);
  struct walk {
    int64_t address;
    bool is_sweep, has_neighbour;
  } *walks = CF_NEW(arena, struct walk, trace->profile->struct_count);
  for (uint32_t burst = 0; burst < trace->burst_count; burst++)
    for (uint32_t i = trace->bursts[burst].first_counted; i < trace->bursts[burst].end; i++) {
      const struct cf_touch *touch = &trace->touches[i];
      if (touch->owner == CF_NO_OWNER)
        continue;
      const struct cf_nesting *nesting = &trace->nestings[touch->owner];
      struct walk *walk = &walks[nesting->filled_by];
      int64_t address = cf_block_address(trace, touch) - touch->offset_bytes;
      int64_t step_bytes = CF_MAX(address - walk->address, walk->address - address);
      if (step_bytes)
        *walk = (struct walk){
            address, step_bytes <= nesting->size_bytes + 2 * (int64_t)trace->cache.line_bytes,
            touch->missed && step_bytes > MIN_FAR_STEP_BYTES &&
                uses_neighbour(trace, &trace->bursts[burst], i)};
      if (!touch->missed)
        continue;
      struct cf_own_misses *own = &all[nesting->filled_by];
      own->count++;
      own->swept_count += walk->is_sweep;
      own->in_run += trace->bursts[burst].weight;
      own->in_run_with_neighbour += walk->has_neighbour * trace->bursts[burst].weight;
    }
  return all;
}

void cf_judge_start(struct cf_judge *judge, uint32_t trial_count) {
  const struct cf_trace *trace = judge->samples.trace;
  if (!trace)
    return;
  judge->own_misses = count_own_misses(judge->scratch, trace);
  judge->replay =
      cf_replay_on_top(judge->scratch, trace, judge->adviser->waiting, judge->samples.replay,
                       trial_count, (uint64_t)CHANGE_REPLAY_TOUCHES * judge->adviser->effort);
}

struct cf_subject cf_subject_new(const struct cf_judge *judge, struct cf_struct_analysis *entry,
                                 bool is_costly) {
  const struct cf_adviser *adviser = judge->adviser;
  const struct cf_profile *profile = adviser->analysis->profile;
  uint32_t index = cf_struct_index(adviser, entry);
  struct cf_subject subject = {.entry = entry,
                               .index = index,
                               .population = cf_population_of(profile, adviser->nestings, index),
                               .is_costly = is_costly,
                               .is_sampled = is_sampled(judge, entry)};
  if (subject.is_sampled)
    subject.stride_bytes = cf_regular_stride(judge->samples.trace, index);
  subject.spacing_bytes = subject.stride_bytes;
  subject.block_bytes =
      (double)subject.population.bytes / (double)CF_MAX(subject.population.objects, 1);
  return subject;
}

const struct cf_suggestion *cf_layout_so_far(const struct cf_judge *judge,
                                             const struct cf_subject *subject) {
  const struct cf_struct_analysis *entry = subject->entry;
  return entry->suggestion ? entry->suggestion : cf_layout_present(judge->scratch, entry->record);
}

static bool is_mostly(uint64_t part, uint64_t whole) {
  return (double)part >= MIN_SHARE_OF_ONE_KIND * (double)whole && part;
}

enum cf_obstacle cf_obstacle_to_moving(const struct cf_judge *judge,
                                       const struct cf_subject *subject) {
  const struct cf_adviser *adviser = judge->adviser;
  const struct cf_population *population = &subject->population;
  const struct cf_struct *record = subject->entry->record;
  if (cf_is_shared_by_threads(adviser, subject->index))
    return CF_OBSTACLE_THREADS;
  if (subject->is_sampled &&
      judge->own_misses[adviser->nestings[subject->index].filled_by].count <
          MIN_SHARE_OF_OWN_MISSES * judge->samples.trace->tallies[subject->index].sampled_misses)
    return CF_OBSTACLE_EMBEDDED;
  if ((population->tailed_objects && subject->stride_bytes != record->size_bytes) ||
      (record->member_count &&
       (record->members[record->member_count - 1].flags & CF_MEMBER_FLEXIBLE)))
    return CF_OBSTACLE_VARYING_SIZE;
  if (is_mostly(population->container_objects, population->objects))
    return CF_OBSTACLE_IN_NODES;
  if (population->objects >= MIN_MOVED_OBJECTS && cf_lies_in_arrays(subject) &&
      subject->is_sampled && subject->stride_bytes != record->size_bytes)
    return CF_OBSTACLE_SHORT_ARRAYS;
  if (population->objects >= MIN_MOVED_OBJECTS || subject->stride_bytes)
    return CF_OBSTACLE_NONE;
  return adviser->analysis->profile->census ? CF_OBSTACLE_FEW_OBJECTS : CF_OBSTACLE_NO_CENSUS;
}

bool cf_lies_in_arrays(const struct cf_subject *subject) {
  const struct cf_population *population = &subject->population;
  return population->objects >= MIN_MOVED_OBJECTS
             ? population->array_objects > population->objects / 2
             : subject->stride_bytes == subject->entry->record->size_bytes;
}

struct cf_change cf_place_in_pool(const struct cf_judge *judge, struct cf_subject *subject,
                                  const struct cf_placement *placements, uint64_t slot_bytes) {
  const struct cf_population *population = &subject->population;
  /* Even steps between the samples do not show that no other data lies in them. */
  bool is_dense = subject->stride_bytes &&
                  (cf_lies_in_arrays(subject) || population->objects < MIN_MOVED_OBJECTS);
  if (!is_dense && !subject->slots) {
    struct cf_slots slots =
        cf_find_slots(judge->scratch, judge->samples.trace, subject->index, population->objects,
                      (uint32_t)CF_MIN(population->bytes / population->objects, UINT32_MAX));
    subject->slots = slots.of_touch;
    subject->spacing_bytes = slots.spacing_bytes;
  }
  /* Caches hold only the lines that are used, however far apart those lie. */
  double cached_bytes = CACHED_BYTES_PER_USED_BYTE * CF_MAX(subject->entry->lines_per_visit, 1.0) *
                        judge->adviser->analysis->cache.line_bytes;
  return (struct cf_change){.struct_index = subject->index,
                            .placements = placements,
                            .stride_bytes = subject->stride_bytes,
                            .new_stride_bytes = (uint32_t)slot_bytes,
                            .slots = subject->slots,
                            .footprint_share =
                                CF_MIN((double)slot_bytes, cached_bytes) /
                                CF_MIN((double)subject->spacing_bytes, cached_bytes)};
}

struct cf_gain cf_try_change(const struct cf_judge *judge, const struct cf_change *change) {
  struct cf_saving saving = cf_replay_try(judge->replay, change);
  return (struct cf_gain){.misses = saving.misses,
                          .is_clear = saving.is_significant && cf_suits_other_inputs(&saving),
                          .time_share = saving.time_share,
                          .is_denser = change->footprint_share > 0 &&
                                       change->footprint_share <= MAX_KEPT_SHARE_OF_SIZE};
}

double cf_misses_left(const struct cf_subject *subject) {
  return CF_MAX((double)subject->entry->misses - (double)subject->entry->avoidable_misses, 0.0);
}

struct cf_gain cf_estimated_gain(const struct cf_subject *subject, double saved_misses) {
  double saved_wait_share =
      CF_MAX(cf_time_saving(subject->entry) - subject->entry->heap_time_saving, 0.0);
  double wait_share = CF_MAX(subject->entry->waits.share - saved_wait_share, 0.0);
  return (struct cf_gain){.misses = saved_misses,
                          .is_clear = true,
                          .time_share =
                              wait_share * saved_misses / CF_MAX(cf_misses_left(subject), 1.0)};
}

bool cf_saves_misses(const struct cf_judge *judge, const struct cf_subject *subject,
                     const struct cf_gain *gain, double share_of_struct) {
  const struct cf_trace *trace = judge->samples.trace;
  return gain->is_clear && gain->misses >= share_of_struct * cf_misses_left(subject) &&
         gain->misses >= MIN_CHANGE_SHARE_OF_ALL * trace->misses &&
         gain->misses >= cf_notable_misses(trace);
}

bool cf_is_faster(const struct cf_judge *judge, const struct cf_subject *subject,
                  const struct cf_gain *gain) {
  if (cf_saves_misses(judge, subject, gain, MIN_CHANGE_SHARE_OF_STRUCT))
    return gain->time_share >= MIN_TIME_SHARE_WITH_MISSES;
  /* The model's guess at time may veto a saving of misses, but is no evidence by itself. */
  return judge->adviser->analysis->timing == CF_TIMING_MEASURED && gain->is_denser &&
         gain->time_share >= MIN_TIME_SHARE &&
         -gain->misses <= MAX_ADDED_SHARE_OF_MISSES * cf_misses_left(subject);
}

bool cf_is_smaller(const struct cf_judge *judge, const struct cf_subject *subject,
                   const struct cf_gain *gain, double share_of_heap) {
  if (gain->bytes < cf_least_saved_bytes(judge, share_of_heap))
    return false;
  const struct cf_trace *trace = judge->samples.trace;
  double saved_share = gain->bytes / (double)judge->adviser->analysis->profile->census->peak.bytes;
  /* A loss that would not be worth a new order as a gain is no reason against. */
  return !trace ||
         -gain->misses <= MIN_SHARE_OF_STRUCT * (double)subject->entry->misses +
                              MAX_LOST_SHARE_PER_SAVED_SHARE * saved_share * trace->misses +
                              cf_notable_misses(trace);
}

void cf_accept(const struct cf_judge *judge, struct cf_subject *subject, struct cf_finding finding,
               const struct cf_gain *gain) {
  struct cf_struct_analysis *entry = subject->entry;
  finding.stack = CF_NONE;
  /* What embedding saves are another struct's misses. */
  double misses = finding.embed ? gain->misses : CF_MIN(gain->misses, cf_misses_left(subject));
  bool includes_earlier = finding.kind == CF_FINDING_SPLIT;
  double earlier_misses = (double)entry->avoidable_misses;
  finding.avoidable_misses = cf_whole_number(misses + (includes_earlier ? earlier_misses : 0));
  entry->avoidable_misses = cf_whole_number(misses + earlier_misses);
  finding.time_saving =
      CF_MAX(gain->time_share + (includes_earlier ? cf_time_saving(entry) : 0), 0.0);
  finding.bytes_saving = (int64_t)CF_MIN(CF_MAX(gain->bytes, -(double)CF_MAX_SAVED_BYTES),
                                         (double)CF_MAX_SAVED_BYTES) +
                         (includes_earlier ? cf_bytes_saving(entry) : 0);
  entry->heap_time_saving += gain->heap_time_share;
  judge->adviser->analysis->heap_time_saving += gain->heap_time_share;
  CF_APPEND(judge->adviser->arena, entry->findings, entry->finding_count, finding);
}

struct cf_attempt cf_rejection(const struct cf_subject *subject, const struct cf_gain *gain) {
  double share = gain->misses / CF_MAX((double)subject->entry->misses, 1.0);
  return (struct cf_attempt){
      share < -MAX_NOISE_SHARE_OF_STRUCT ? CF_OBSTACLE_LOSS : CF_OBSTACLE_SMALL_GAIN, share};
}
