#include "analysis/advice/sample_advice.h"

#include "analysis/advice/thresholds.h"
#include "analysis/advice/unpinned.h"
#include "analysis/layout/layout.h"
#include "analysis/layout/packing.h"
#include "analysis/result/pins.h"
#include "analysis/trace/stacks.h"
#include "analysis/trace/stride.h"
#include "analysis/visits/sampled_visits.h"
#include "analysis/visits/usage.h"
#include "support/numbers.h"
#include "support/sort.h"

/* What is to be replayed for one struct. */
struct candidate {
  struct cf_struct_analysis *analysis;
  uint32_t struct_index, stride_bytes;
  struct cf_suggestion *same_size, *smaller;
  double misses; /* its own in the smallest cache, and those that its room there costs other data */
  double predicted_saving; /* the most that the search expects either to save */
  uint64_t search_instructions;
};

struct context {
  const struct cf_adviser *adviser;
  const struct cf_trace *trace;
  struct cf_arena *scratch;
  struct cf_replay *replay;
  /* The same in a smaller cache, which other machines have; or null. */
  const struct cf_trace *smaller_trace;
  struct cf_replay *smaller_replay;
};

/* What misses in a cache also misses in a smaller one, so that one shows the search most. */
static const struct cf_trace *searched_trace(const struct context *context) {
  return context->smaller_trace ? context->smaller_trace : context->trace;
}

static int compare_by_misses(const void *left, const void *right, const void *unused) {
  (void)unused;
  return CF_COMPARE(((const struct candidate *)right)->misses,
                    ((const struct candidate *)left)->misses);
}

static int compare_by_predicted_saving(const void *left, const void *right, const void *unused) {
  (void)unused;
  return CF_COMPARE(((const struct candidate *)right)->predicted_saving,
                    ((const struct candidate *)left)->predicted_saving);
}

static bool misses_enough(const struct cf_trace *trace, uint32_t struct_index) {
  const struct cf_struct_tally *tally = &trace->tallies[struct_index];
  return tally->sampled_misses >= MIN_SAMPLED_MISSES &&
         tally->misses >= MIN_CANDIDATE_SHARE_OF_ALL * trace->misses;
}

/* A struct that seldom misses is still searched if it crowds other data out of the cache, as a
 * large global with scattered hot fields does. */
static uint32_t list_candidates(const struct context *context, const struct cf_visits *visits,
                                struct candidate **candidates) {
  const struct cf_trace *searched = searched_trace(context);
  const struct cf_analysis *all = context->adviser->analysis;
  uint32_t count = 0;
  for (uint32_t i = 0; i < all->struct_count; i++) {
    struct cf_struct_analysis *analysis = &all->structs[i];
    uint32_t index = cf_struct_index(context->adviser, analysis);
    double room_misses = cf_cost_of_room(&visits[index]);
    bool is_costly = misses_enough(context->trace, index) || misses_enough(searched, index) ||
                     room_misses >= MIN_CANDIDATE_ROOM_SHARE_OF_ALL * searched->misses;
    if (analysis->has_misses && analysis->misses && !analysis->is_overlaid && is_costly &&
        cf_layout_is_advisable(analysis->record))
      CF_APPEND(context->scratch, *candidates, count,
                (struct candidate){.analysis = analysis,
                                   .struct_index = index,
                                   .misses = searched->tallies[index].misses + room_misses});
  }
  cf_sort(context->scratch, *candidates, count, sizeof **candidates, compare_by_misses, NULL);
  return CF_MIN(count, MAX_CANDIDATES);
}

double cf_notable_misses(const struct cf_trace *trace) {
  return CF_MIN(NOTABLE_MISSES, NOTABLE_SHARE_OF_ACCESSES * trace->accesses);
}

bool cf_suits_other_inputs(const struct cf_saving *saving) {
  return saving->misses + saving->lost_misses >= MIN_GAIN_PER_LOSS * saving->lost_misses;
}

static double least_saving(const struct cf_trace *trace, const struct candidate *candidate) {
  double of_program = CF_MAX(cf_notable_misses(trace), MIN_SHARE_OF_ALL * trace->misses);
  return CF_MAX(MIN_SHARE_OF_STRUCT * trace->tallies[candidate->struct_index].misses, of_program);
}

/* A new size shifts what embeds the struct, and objects at irregular addresses. The replay cannot
 * tell where either would go, so the search does not count on a gain from it there. */
static bool could_shrink(const struct context *context, const struct candidate *candidate) {
  const struct cf_struct *record = candidate->analysis->record;
  if (!candidate->stride_bytes || context->trace->nestings[candidate->struct_index].is_embedded)
    return false;
  return cf_resized_stride(context->trace->profile, record, candidate->stride_bytes,
                           cf_least_size_bytes(record)) < candidate->stride_bytes;
}

/* Null unless the search predicts most of the least saving. */
static struct cf_suggestion *search(const struct context *context, struct candidate *candidate,
                                    const struct cf_visits *visits, bool may_shrink,
                                    uint64_t instructions) {
  struct cf_arena scratch = cf_arena_scratch(context->scratch);
  double least_predicted = least_saving(context->trace, candidate) * MIN_PREDICTED_SHARE_OF_LEAST;
  struct cf_search_result result = cf_search_struct(context->adviser, &scratch, visits, may_shrink,
                                                    least_predicted, instructions);
  cf_arena_release(&scratch);
  if (result.layout)
    candidate->predicted_saving =
        CF_MAX(candidate->predicted_saving, result.present_misses - result.misses);
  return result.layout;
}

/* Looks for an order of the same size, and for a smaller one. Returns how many replays they need.
 */
static uint32_t search_orders(const struct context *context, struct candidate *candidate,
                              const struct cf_visits *visits, uint64_t instructions) {
  const struct cf_struct *record = candidate->analysis->record;
  candidate->stride_bytes = cf_regular_stride(context->trace, candidate->struct_index);
  candidate->search_instructions = instructions;
  candidate->same_size = search(context, candidate, visits, false, instructions);
  if (could_shrink(context, candidate)) {
    candidate->smaller = search(context, candidate, visits, true, instructions / 2);
    if (candidate->smaller && candidate->smaller->size_bytes == record->size_bytes)
      candidate->smaller = NULL;
  }
  return (candidate->same_size ? 1 : 0) + (candidate->smaller ? 2 : 0);
}

/* It is not too little, not chance, and does not depend on this input. */
static bool is_clear_saving(const struct cf_trace *trace, const struct candidate *candidate,
                            const struct cf_saving *saving) {
  return saving->misses >= least_saving(trace, candidate) && saving->is_significant &&
         cf_suits_other_inputs(saving);
}

/* What a layout saves, as the mean of the caches; 0 unless it clearly saves in one. It must also
 * save something in the machine's, and the bursts of both together must lose little. */
static double try_layout(const struct context *context, const struct candidate *candidate,
                         const struct cf_suggestion *layout) {
  if (!layout)
    return 0;
  const struct cf_struct *record = candidate->analysis->record;
  struct cf_change change = {.struct_index = candidate->struct_index,
                             .placements = layout->placements};
  if (layout->size_bytes != record->size_bytes && candidate->stride_bytes) {
    change.stride_bytes = candidate->stride_bytes;
    change.new_stride_bytes =
        cf_resized_stride(context->trace->profile, record, change.stride_bytes, layout->size_bytes);
  }
  struct cf_saving saving = cf_replay_try(context->replay, &change);
  bool is_clear = is_clear_saving(context->trace, candidate, &saving);
  if (!context->smaller_replay)
    return is_clear ? saving.misses : 0;
  struct cf_saving other = cf_replay_try(context->smaller_replay, &change);
  is_clear |= is_clear_saving(context->smaller_trace, candidate, &other);
  struct cf_saving both = {.misses = saving.misses + other.misses,
                           .lost_misses = saving.lost_misses + other.lost_misses};
  return is_clear && saving.misses >= 1 && cf_suits_other_inputs(&both) ? both.misses / 2 : 0;
}

/* Padding at the end stays only where it keeps the objects' places in their lines, to clear gain.
 */
static struct cf_suggestion *drop_needless_padding(const struct context *context,
                                                   const struct candidate *candidate,
                                                   struct cf_suggestion *layout, double saving) {
  struct cf_suggestion *unpadded =
      cf_without_end_padding(context->adviser, context->scratch, candidate->struct_index, layout);
  if (!unpadded)
    return layout;
  double unpadded_saving = try_layout(context, candidate, unpadded);
  if (unpadded_saving > 0 && unpadded_saving > saving - least_saving(context->trace, candidate))
    return unpadded;
  try_layout(context, candidate, layout);
  return layout;
}

/* Suggests the layout that was last tried, and keeps it for the replays of the others. */
static void suggest(const struct context *context, struct cf_struct_analysis *analysis,
                    struct cf_suggestion *layout) {
  struct cf_finding finding =
      cf_hot_cold_finding(context->adviser->arena, analysis->record, analysis->field_visit_shares);
  if (analysis->miss_site_count)
    finding.stack =
        cf_stack_of_site(context->trace->profile, analysis->miss_sites[0].site, CF_NONE, CF_NONE);
  finding.order = layout;
  struct cf_saving saving = cf_replay_last_saving(context->replay);
  finding.time_saving = CF_MAX(saving.time_share, 0);
  finding.avoidable_misses = CF_MIN(cf_whole_number(saving.misses), analysis->misses);
  cf_replay_keep(context->replay);
  if (context->smaller_replay) {
    finding.usual_cache_avoidable_misses =
        cf_whole_number(CF_MAX(cf_replay_last_saving(context->smaller_replay).misses, 0));
    cf_replay_keep(context->smaller_replay);
  }
  analysis->avoidable_misses = finding.avoidable_misses;
  CF_APPEND(context->adviser->arena, analysis->findings, analysis->finding_count, finding);
  analysis->suggestion = layout;
  layout->has_misses = true;
  layout->misses_before = analysis->misses;
  layout->misses_after = analysis->misses - analysis->avoidable_misses;
  layout->may_slow_sweeps = saving.still_fetched_lines > MAX_STILL_FETCHED_SHARE * saving.misses;
}

static void confirm_order(const struct context *context, struct candidate *candidate,
                          const struct cf_visits *visits) {
  double smaller_saving = try_layout(context, candidate, candidate->smaller);
  double saving = try_layout(context, candidate, candidate->same_size);
  /* Many orders are alike to the search, and only the replay shows that one harms some phase. */
  bool is_worth_retrying =
      candidate->predicted_saving >= RETRIED_SHARE_OF_ALL * searched_trace(context)->misses;
  for (int retry = 1; retry <= MAX_RETRIES && is_worth_retrying && candidate->same_size &&
                      saving == 0 && smaller_saving == 0;
       retry++) {
    candidate->same_size =
        search(context, candidate, visits, false, candidate->search_instructions * (retry + 1));
    saving = try_layout(context, candidate, candidate->same_size);
  }
  struct cf_suggestion *layout = candidate->same_size;
  /* The smaller size must save clearly more, unless keeping the size would take padding. */
  double margin = least_saving(context->trace, candidate);
  if (!layout || saving == 0 || layout->padding_after_bytes)
    margin = -margin;
  if (smaller_saving > 0 && smaller_saving > saving + margin) {
    layout = candidate->smaller;
    saving = candidate->same_size ? try_layout(context, candidate, layout) : smaller_saving;
  }
  if (layout && saving > 0)
    suggest(context, candidate->analysis,
            drop_needless_padding(context, candidate, layout, saving));
}

static void advise_orders(struct context *context, const struct cf_visits *visits,
                          struct candidate *candidates, uint32_t count) {
  const struct cf_adviser *adviser = context->adviser;
  double all_misses = 0;
  for (uint32_t i = 0; i < count; i++)
    all_misses += candidates[i].misses + 1;
  uint32_t trial_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    double share =
        SEARCH_SHARE_BY_MISSES * candidates[i].misses / all_misses + SEARCH_SHARE_EVEN / count;
    uint64_t instructions = (uint64_t)CF_MIN(SAMPLE_SEARCH_INSTRUCTIONS * share,
                                             MAX_SAMPLE_SEARCH_STRUCT_INSTRUCTIONS) *
                            adviser->effort;
    trial_count +=
        search_orders(context, &candidates[i], &visits[candidates[i].struct_index], instructions);
    cf_report_progress(adviser, i + 1, 2 * count);
  }
  /* Where two changes get in each other's way, the better must be the one that stays. */
  cf_sort(context->scratch, candidates, count, sizeof *candidates, compare_by_predicted_saving,
          NULL);
  uint64_t max_touches = (uint64_t)ORDER_REPLAY_TOUCHES * adviser->effort;
  context->replay =
      cf_replay_new(context->scratch, context->trace, adviser->waiting, trial_count, max_touches);
  if (context->smaller_trace)
    context->smaller_replay = cf_replay_with_shuffled_sets(context->scratch, context->smaller_trace,
                                                           trial_count, max_touches);
  for (uint32_t i = 0; i < count; i++) {
    confirm_order(context, &candidates[i], &visits[candidates[i].struct_index]);
    cf_report_progress(adviser, count + i + 1, 2 * count);
  }
}

/* Finds what the struct's pins cost. The replay holds every suggestion by now, so it measures what
 * a layout saves on top of them. */
static void price_pins(const struct context *context, const struct candidate *candidate,
                       const struct cf_visits *visits) {
  struct cf_struct_analysis *analysis = candidate->analysis;
  double least_predicted = (analysis->suggestion ? candidate->predicted_saving : 0) +
                           least_saving(context->trace, candidate) * MIN_PREDICTED_SHARE_OF_LEAST;
  double best_saving = 0;
  for (int may_shrink = 0; may_shrink <= could_shrink(context, candidate); may_shrink++) {
    struct cf_suggestion *layout = cf_search_unpinned(
        context->adviser, visits, may_shrink,
        candidate->search_instructions / INSTRUCTIONS_PER_UNPINNED_INSTRUCTION, least_predicted);
    double saving = try_layout(context, candidate, layout);
    if (!layout || saving < best_saving + least_saving(context->trace, candidate))
      continue;
    best_saving = saving;
    layout->has_misses = true;
    layout->misses_before = analysis->misses;
    layout->misses_after = analysis->misses - analysis->avoidable_misses;
    layout->misses_after -= CF_MIN(cf_whole_number(saving), layout->misses_after);
    analysis->unpinned_layout = layout;
    analysis->unpinned_kind = CF_FINDING_HOT_COLD;
  }
}

static void advise_unpinning(const struct context *context, const struct cf_visits *visits,
                             const struct candidate *candidates, uint32_t count) {
  struct candidate *pinned = NULL;
  uint32_t pinned_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    const struct cf_struct *record = candidates[i].analysis->record;
    if (cf_without_liftable_pins(context->scratch, record)->pin_count < record->pin_count)
      CF_APPEND(context->scratch, pinned, pinned_count, candidates[i]);
  }
  cf_sort(context->scratch, pinned, pinned_count, sizeof *pinned, compare_by_misses, NULL);
  for (uint32_t i = 0; i < pinned_count && i < MAX_UNPINNED_CANDIDATES * context->adviser->effort;
       i++)
    price_pins(context, &pinned[i], &visits[pinned[i].struct_index]);
}

void cf_advise_from_samples(const struct cf_adviser *adviser, struct cf_arena *scratch,
                            struct cf_samples *samples) {
  struct context context = {.adviser = adviser, .trace = samples->trace, .scratch = scratch};
  if (adviser->smaller_cache.size_bytes)
    context.smaller_trace =
        cf_trace_in_smaller_cache(scratch, samples->trace, &adviser->smaller_cache);
  const struct cf_visits *visits =
      context.smaller_trace ? cf_sample_visits(scratch, context.smaller_trace, adviser->effort)
                            : samples->visits;
  struct candidate *candidates = NULL;
  uint32_t count = list_candidates(&context, visits, &candidates);
  if (count) {
    advise_orders(&context, visits, candidates, count);
    /* Setting a pin aside is a risk, so it must pay on the profiled machine. */
    context.smaller_replay = NULL;
    advise_unpinning(&context, visits, candidates, count);
  }
  samples->replay = context.replay;
}
