#include "analysis/analysis.h"

#include "analysis/advice/count_advice.h"
#include "analysis/advice/sample_advice.h"
#include "analysis/advice/thresholds.h"
#include "analysis/cache/cache.h"
#include "analysis/changes/changes.h"
#include "analysis/layout/union_fields.h"
#include "analysis/memory/memory.h"
#include "analysis/sharing/findings.h"
#include "analysis/trace/thresholds.h"
#include "analysis/visits/sampled_visits.h"
#include "analysis/visits/usage.h"
#include "analysis/waiting/charges.h"
#include "profile/census.h"
#include "profile/score.h"
#include "support/numbers.h"
#include "support/sort.h"

static void list_touched_structs(struct cf_arena *arena, struct cf_analysis *analysis) {
  const struct cf_profile *profile = analysis->profile;
  analysis->structs = CF_NEW(arena, struct cf_struct_analysis, profile->struct_count);
  for (uint32_t i = 0; i < profile->struct_count; i++) {
    const struct cf_struct *record = &profile->structs[i];
    uint64_t count = cf_struct_count(record);
    if (count)
      analysis->structs[analysis->struct_count++] = (struct cf_struct_analysis){
          .record = record, .count = count, .difference_score = cf_difference_score(record)};
  }
}

static void describe_nesting(const struct cf_adviser *adviser) {
  struct cf_analysis *analysis = adviser->analysis;
  cf_list_union_fields(adviser->arena, analysis);
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    struct cf_struct_analysis *one = &analysis->structs[i];
    one->is_small_part = adviser->nestings[cf_struct_index(adviser, one)].is_small_part;
  }
}

static void find_long_copies(struct cf_arena *scratch, struct cf_analysis *analysis) {
  const struct cf_profile *profile = analysis->profile;
  bool *is_copied = CF_NEW(scratch, bool, profile->struct_count);
  for (const struct cf_site *site = profile->sites; site < profile->sites + profile->site_count;
       site++)
    if (site->struct_index != CF_NONE && site->kind <= CF_SITE_STORE &&
        (!site->size_bytes || site->size_bytes > MAX_ACCESS_BYTES))
      is_copied[site->struct_index] = true;
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    const struct cf_struct *record = analysis->structs[i].record;
    analysis->structs[i].may_have_long_copies =
        is_copied[record - profile->structs] && (record->whole_loads || record->whole_stores) &&
        (!record->census || record->census->peak.bytes > MAX_ACCESS_BYTES);
  }
}

static enum cf_basis basis_of(const struct cf_trace *trace) {
  if (trace->burst_count >= MIN_BURSTS && trace->sampled_accesses >= MIN_SAMPLED_ACCESSES)
    return CF_BASIS_SAMPLES;
  return trace->burst_count ? CF_BASIS_TOO_FEW_SAMPLES : CF_BASIS_NO_SAMPLES;
}

static struct cf_samples measure(struct cf_adviser *adviser, struct cf_arena *scratch) {
  struct cf_analysis *analysis = adviser->analysis;
  if (analysis->profile->burst_count &&
      analysis->cache.size_bytes > cf_largest_modelled_bytes(&analysis->cache)) {
    analysis->basis = CF_BASIS_CACHE_TOO_LARGE;
    return (struct cf_samples){0};
  }
  const struct cf_trace *trace = cf_trace_new(scratch, analysis->profile, adviser->nestings,
                                              &analysis->cache, adviser->effort);
  analysis->basis = basis_of(trace);
  if (analysis->basis != CF_BASIS_SAMPLES)
    return (struct cf_samples){0};
  analysis->accesses = cf_whole_number(trace->accesses);
  analysis->misses = cf_whole_number(trace->misses);
  analysis->misses_error = cf_standard_error(&trace->error);
  const struct cf_visits *visits = cf_sample_visits(scratch, trace, adviser->effort);
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    cf_describe_usage(adviser->arena, trace,
                      &visits[cf_struct_index(adviser, &analysis->structs[i])],
                      &analysis->structs[i]);
  cf_describe_memory(adviser->arena, trace, analysis);
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    cf_describe_union_fields(analysis->profile, visits, &analysis->structs[i]);
  find_long_copies(scratch, analysis);
  cf_describe_unowned(adviser->arena, trace, analysis);
  adviser->waiting = cf_waiting_new(scratch, trace);
  cf_charge_waiting(adviser->arena, adviser->waiting, analysis);
  return (struct cf_samples){.trace = trace, .visits = visits};
}

/* The source files that hold a traced access, by hash. */
static struct cf_map list_traced_files(struct cf_arena *arena, const struct cf_profile *profile) {
  struct cf_map files = {0};
  for (uint32_t i = 0; i < profile->site_count; i++)
    if (i == 0 || profile->sites[i].place.file != profile->sites[i - 1].place.file)
      *cf_map_entry(arena, &files, cf_hash_text(profile->sites[i].place.file)) = 0;
  return files;
}

/* Whether the struct is busy in code that was built without sampling. */
static bool is_busy_but_unsampled(const struct cf_analysis *analysis,
                                  const struct cf_map *traced_files,
                                  const struct cf_struct_analysis *one) {
  return !one->has_misses && one->record->line_count &&
         (double)one->count >= MIN_UNSAMPLED_SHARE_OF_ACCESSES * (double)analysis->accesses &&
         cf_map_find(traced_files, cf_hash_text(one->record->lines[0].place.file)) == CF_MAP_ABSENT;
}

static void analyse_counts(const struct cf_adviser *adviser) {
  const struct cf_analysis *analysis = adviser->analysis;
  struct cf_arena scratch = cf_arena_scratch(adviser->arena);
  struct cf_map traced_files = list_traced_files(&scratch, analysis->profile);
  struct cf_struct_analysis **listed =
      CF_NEW(&scratch, struct cf_struct_analysis *, analysis->struct_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    if (analysis->basis != CF_BASIS_SAMPLES ||
        is_busy_but_unsampled(analysis, &traced_files, &analysis->structs[i]))
      listed[count++] = &analysis->structs[i];
  cf_advise_from_counts(adviser, listed, count);
  cf_arena_release(&scratch);
}

static int compare_findings(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_finding *)right)->avoidable_misses,
                    ((const struct cf_finding *)left)->avoidable_misses);
}

static uint64_t sharing_misses(const struct cf_finding *findings, uint32_t count) {
  uint64_t misses = 0;
  for (uint32_t i = 0; i < count; i++)
    if (findings[i].kind == CF_FINDING_FALSE_SHARING)
      misses = cf_add_saturating(misses, findings[i].avoidable_misses);
  return misses;
}

/* The simulated cache sees one thread at a time, so it has not counted the misses from sharing. */
static void add_sharing(const struct cf_adviser *adviser) {
  struct cf_analysis *analysis = adviser->analysis;
  cf_sharing_add_findings(adviser->arena, adviser->sharing, adviser->nestings, analysis);
  cf_charge_sharing(analysis);
  analysis->misses = cf_add_saturating(
      analysis->misses, sharing_misses(analysis->loose_findings, analysis->loose_finding_count));
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    struct cf_struct_analysis *one = &analysis->structs[i];
    uint64_t misses = sharing_misses(one->findings, one->finding_count);
    one->misses = cf_add_saturating(one->misses, misses);
    one->avoidable_misses = cf_add_saturating(one->avoidable_misses, misses);
    analysis->misses = cf_add_saturating(analysis->misses, misses);
    cf_sort(adviser->arena, one->findings, one->finding_count, sizeof *one->findings,
            compare_findings, NULL);
  }
}

static int compare_worst_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_struct_analysis *a = left;
  const struct cf_struct_analysis *b = right;
  const uint64_t keys[][2] = {
      {a->avoidable_misses, b->avoidable_misses},
      {a->avoidable_line_uses, b->avoidable_line_uses},
      {a->misses, b->misses},
      {a->difference_score, b->difference_score},
      {a->count, b->count},
      {a->record->id, b->record->id},
  };
  for (size_t i = 0; i < CF_LENGTH(keys); i++)
    if (keys[i][0] != keys[i][1])
      return CF_COMPARE(keys[i][1], keys[i][0]);
  return 0;
}

/* It takes more effort to read all the bursts of a process that ran with a higher precision. */
static uint32_t effort_for(const struct cf_profile *profile, uint32_t asked_effort) {
  uint64_t precision = 1;
  for (uint32_t i = 0; i < profile->process_count; i++)
    precision = CF_MAX(precision, cf_process_precision(&profile->processes[i]));
  return (uint32_t)CF_MIN(CF_MAX(asked_effort, 1) * precision, MAX_EFFORT);
}

struct cf_analysis *cf_analyse(struct cf_arena *arena, const struct cf_profile *profile,
                               const struct cf_analysis_options *options) {
  struct cf_analysis *analysis = CF_NEW(arena, struct cf_analysis, 1);
  analysis->profile = profile;
  analysis->cache = cf_choose_cache(profile, &options->cache);
  list_touched_structs(arena, analysis);
  struct cf_adviser adviser = {
      .arena = arena,
      .progress = options->progress,
      .progress_context = options->progress_context,
      .analysis = analysis,
      .nestings = cf_nesting_new(arena, profile),
      .sharing = cf_find_sharing(arena, profile, &analysis->cache),
      .smaller_cache = cf_choose_smaller_cache(profile, &options->cache),
      .effort = effort_for(profile, options->effort),
  };
  describe_nesting(&adviser);
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct cf_samples samples = measure(&adviser, &scratch);
  if (!options->measure_only && analysis->basis != CF_BASIS_CACHE_TOO_LARGE) {
    if (samples.trace)
      cf_advise_from_samples(&adviser, &scratch, &samples);
    analyse_counts(&adviser);
    cf_advise_changes(&adviser, &samples);
  }
  cf_arena_release(&scratch);
  add_sharing(&adviser);
  cf_sort(arena, analysis->structs, analysis->struct_count, sizeof *analysis->structs,
          compare_worst_first, NULL);
  return analysis;
}
