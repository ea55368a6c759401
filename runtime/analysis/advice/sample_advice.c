/* Advice from samples: search each struct that misses, then let replay decide. */
#include "analysis/advice/sample_advice.h"

#include "analysis/advice/split.h"
#include "analysis/layout/layout.h"
#include "analysis/replay/replay.h"
#include "analysis/trace/stacks.h"
#include "analysis/trace/stride.h"
#include "analysis/visits/usage.h"
#include "support/numbers.h"
#include "support/sort.h"

enum {
  MAX_CANDIDATES = 48,
  MIN_SAMPLED_MISSES = 48,
  /* For one unit of effort. */
  ALL_WORK = 180 * 1000 * 1000,
  MAX_STRUCT_WORK = 100 * 1000 * 1000,
  ORDER_REPLAY_TOUCHES = 2400 * 1000,
  SPLIT_REPLAY_TOUCHES = 400 * 1000,
};

/* A saving below either share is not worth an edit, and may not survive another heap or input. */
#define MIN_SHARE_OF_STRUCT 0.04
#define MIN_SHARE_OF_ALL 0.003
/* A program that hardly misses needs no advice. A saving must reach this number, or this share of
 * the accesses of a short run. */
#define NOTABLE_MISSES 20000
#define NOTABLE_SHARE_OF_ACCESSES 0.005
/* A split is much more work than a new order. */
#define MIN_SPLIT_SHARE_OF_STRUCT 0.25
#define MIN_SPLIT_SHARE_OF_ALL 0.02

/* What is to be replayed for one struct. */
struct candidate {
  struct cf_struct_analysis *analysis;
  uint32_t struct_index, stride_bytes;
  struct cf_suggestion *same_size, *smaller;
  double promised_misses; /* the most that the model expects either to save */
  struct cf_split split;
};

struct session {
  const struct cf_adviser *adviser;
  const struct cf_trace *trace;
  struct cf_arena *scratch;
  struct cf_replay *replay;
};

static int compare_by_misses(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct candidate *)right)->analysis->misses,
                    ((const struct candidate *)left)->analysis->misses);
}

static int compare_by_promise(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct candidate *)right)->promised_misses,
                    ((const struct candidate *)left)->promised_misses);
}

static uint32_t list_candidates(const struct session *session, struct candidate **candidates) {
  const struct cf_analysis *all = session->adviser->analysis;
  uint32_t count = 0;
  for (uint32_t i = 0; i < all->struct_count; i++) {
    struct cf_struct_analysis *analysis = &all->structs[i];
    uint32_t index = cf_struct_index(session->adviser, analysis);
    if (analysis->has_misses &&
        session->trace->tallies[index].sampled_misses >= MIN_SAMPLED_MISSES &&
        (double)analysis->misses >= 2 * MIN_SHARE_OF_ALL * session->trace->misses &&
        cf_layout_is_advisable(analysis->record))
      CF_APPEND(session->scratch, *candidates, count,
                (struct candidate){.analysis = analysis, .struct_index = index});
  }
  cf_sort(session->scratch, *candidates, count, sizeof **candidates, compare_by_misses, NULL);
  return CF_MIN(count, MAX_CANDIDATES);
}

static double least_saving(const struct session *session, const struct candidate *candidate) {
  double notable = CF_MIN(NOTABLE_MISSES, NOTABLE_SHARE_OF_ACCESSES * session->trace->accesses);
  double of_program = CF_MAX(notable, MIN_SHARE_OF_ALL * session->trace->misses);
  return CF_MAX(MIN_SHARE_OF_STRUCT * (double)candidate->analysis->misses, of_program);
}

/* A new size shifts what embeds the struct, and objects that lie anyhow; replay can follow neither.
 */
static bool could_shrink(const struct session *session, const struct candidate *candidate) {
  const struct cf_struct *record = candidate->analysis->record;
  if (!candidate->stride_bytes || session->trace->nestings[candidate->struct_index].is_embedded)
    return false;
  uint64_t bits = 0;
  for (uint32_t i = 0; i < record->member_count; i++)
    bits += record->members[i].size_bits;
  uint64_t size_bytes = cf_round_up((bits + 7) / 8, record->align_bytes);
  return cf_resized_stride(record, candidate->stride_bytes, size_bytes) < candidate->stride_bytes;
}

/* Null unless the model promises most of the least saving. */
static struct cf_suggestion *search(const struct session *session, struct candidate *candidate,
                                    const struct cf_visits *visits, bool may_shrink,
                                    uint64_t work) {
  struct cf_arena scratch = cf_arena_scratch(session->scratch);
  struct cf_search_result result =
      cf_search_struct(session->adviser, &scratch, visits, may_shrink, work);
  cf_arena_release(&scratch);
  double promise = result.present_misses - result.misses;
  candidate->promised_misses = CF_MAX(candidate->promised_misses, promise);
  return promise >= least_saving(session, candidate) * 0.75 ? result.layout : NULL;
}

/* Returns how many replays it will need. */
static uint32_t prepare(const struct session *session, struct candidate *candidate,
                        const struct cf_visits *visits, uint64_t work) {
  const struct cf_struct *record = candidate->analysis->record;
  candidate->stride_bytes = cf_regular_stride(session->trace, candidate->struct_index);
  candidate->same_size = search(session, candidate, visits, false, work);
  if (could_shrink(session, candidate)) {
    candidate->smaller = search(session, candidate, visits, true, work / 2);
    if (candidate->smaller && candidate->smaller->size_bytes == record->size_bytes)
      candidate->smaller = NULL;
  }
  return (candidate->same_size ? 1 : 0) + (candidate->smaller ? 2 : 0);
}

/* What a layout saves, or 0 where that is too little or too unsteady. */
static double try_layout(const struct session *session, const struct candidate *candidate,
                         const struct cf_suggestion *layout) {
  if (!layout)
    return 0;
  const struct cf_struct *record = candidate->analysis->record;
  struct cf_change change = {.struct_index = candidate->struct_index,
                             .placements = layout->placements};
  if (layout->size_bytes != record->size_bytes) {
    change.stride_bytes = candidate->stride_bytes;
    change.new_stride_bytes = cf_resized_stride(record, change.stride_bytes, layout->size_bytes);
  }
  struct cf_saving saving = cf_replay_try(session->replay, &change);
  return saving.is_significant && saving.misses >= least_saving(session, candidate) ? saving.misses
                                                                                    : 0;
}

static void add_finding(const struct session *session, struct cf_struct_analysis *analysis,
                        struct cf_finding finding, double saving) {
  finding.avoidable_misses = CF_MIN(cf_whole_number(saving), analysis->misses);
  analysis->avoidable_misses = finding.avoidable_misses;
  CF_APPEND(session->adviser->arena, analysis->findings, analysis->finding_count, finding);
}

static void confirm_order(const struct session *session, const struct candidate *candidate) {
  double smaller_saving = try_layout(session, candidate, candidate->smaller);
  double saving = try_layout(session, candidate, candidate->same_size);
  struct cf_suggestion *layout = candidate->same_size;
  /* Shrinking must be the gain, unless the same size would take padding to keep. */
  double margin = least_saving(session, candidate);
  if (saving == 0 || layout->padding_after_bytes)
    margin = -margin;
  if (smaller_saving > 0 && smaller_saving > saving + margin) {
    layout = candidate->smaller;
    saving = candidate->same_size ? try_layout(session, candidate, layout) : smaller_saving;
  }
  if (saving == 0)
    return;
  cf_replay_keep(session->replay);

  struct cf_struct_analysis *analysis = candidate->analysis;
  struct cf_finding finding =
      cf_hot_cold_finding(session->adviser->arena, analysis->record, analysis->field_visit_shares);
  if (analysis->miss_site_count)
    finding.stack =
        cf_stack_of_site(session->trace->profile, analysis->miss_sites[0].site, CF_NONE, CF_NONE);
  add_finding(session, analysis, finding, saving);
  analysis->suggestion = layout;
  layout->has_misses = true;
  layout->misses_before = analysis->misses;
  layout->misses_after = analysis->misses - analysis->avoidable_misses;
}

static void confirm_split(const struct session *session, const struct candidate *candidate) {
  const struct cf_split *split = &candidate->split;
  struct cf_saving saving = cf_replay_try(session->replay, &split->change);
  if (saving.is_significant && saving.misses >= least_saving(session, candidate) &&
      saving.misses >= MIN_SPLIT_SHARE_OF_ALL * session->trace->misses &&
      saving.misses >= MIN_SPLIT_SHARE_OF_STRUCT * (double)candidate->analysis->misses)
    add_finding(session, candidate->analysis,
                (struct cf_finding){.kind = CF_FINDING_SPLIT,
                                    .fields = split->fields,
                                    .field_count = split->field_count,
                                    .stack = CF_NONE},
                saving.misses);
}

static void advise_orders(struct session *session, const struct cf_visits *visits,
                          struct candidate *candidates, uint32_t count) {
  const struct cf_adviser *adviser = session->adviser;
  double all_misses = 0;
  for (uint32_t i = 0; i < count; i++)
    all_misses += (double)candidates[i].analysis->misses + 1;
  uint32_t trial_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    /* Mostly by misses, but each gets enough for a fair try. */
    double share = 0.8 * (double)candidates[i].analysis->misses / all_misses + 0.2 / count;
    uint64_t work = (uint64_t)CF_MIN(ALL_WORK * share, MAX_STRUCT_WORK) * adviser->effort;
    trial_count += prepare(session, &candidates[i], &visits[candidates[i].struct_index], work);
    cf_report_progress(adviser, i + 1, 2 * count);
  }
  /* Where two changes get in each other's way, the better must be the one that stays. */
  cf_sort(session->scratch, candidates, count, sizeof *candidates, compare_by_promise, NULL);
  session->replay = cf_replay_new(session->scratch, session->trace, trial_count,
                                  (uint64_t)ORDER_REPLAY_TOUCHES * adviser->effort);
  for (uint32_t i = 0; i < count; i++) {
    confirm_order(session, &candidates[i]);
    cf_report_progress(adviser, count + i + 1, 2 * count);
  }
}

static void advise_splits(struct session *session, struct candidate *candidates, uint32_t count) {
  uint32_t trial_count = 0;
  for (struct candidate *candidate = candidates; candidate < candidates + count; candidate++) {
    const struct cf_struct_analysis *analysis = candidate->analysis;
    if (!analysis->suggestion && candidate->stride_bytes &&
        (double)analysis->misses > MIN_SPLIT_SHARE_OF_ALL * session->trace->misses)
      candidate->split = cf_plan_split(session->adviser->arena, analysis, candidate->struct_index,
                                       candidate->stride_bytes);
    trial_count += candidate->split.change.placements != NULL;
  }
  session->replay = cf_replay_new(session->scratch, session->trace, trial_count,
                                  (uint64_t)SPLIT_REPLAY_TOUCHES * session->adviser->effort);
  for (uint32_t i = 0; i < count; i++)
    if (candidates[i].split.change.placements)
      confirm_split(session, &candidates[i]);
}

void cf_advise_from_samples(const struct cf_adviser *adviser, const struct cf_trace *trace,
                            const struct cf_visits *visits) {
  struct cf_arena scratch = cf_arena_scratch(adviser->arena);
  struct session session = {adviser, trace, &scratch, NULL};
  struct candidate *candidates = NULL;
  uint32_t count = list_candidates(&session, &candidates);
  if (count) {
    advise_orders(&session, visits, candidates, count);
    advise_splits(&session, candidates, count);
  }
  cf_arena_release(&scratch);
}
