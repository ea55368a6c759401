#include "analysis/analysis.h"

#include "analysis/score.h"
#include "support/numbers.h"
#include "support/sort.h"

static int compare_worst_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_struct_analysis *a = left;
  const struct cf_struct_analysis *b = right;
  if (a->difference_score != b->difference_score)
    return CF_COMPARE(b->difference_score, a->difference_score);
  if (a->count != b->count)
    return CF_COMPARE(b->count, a->count);
  return CF_COMPARE(a->record->id, b->record->id);
}

struct cf_analysis *cf_analyse(struct cf_arena *arena, const struct cf_profile *profile,
                               const struct cf_analysis_options *options) {
  (void)options;
  struct cf_analysis *analysis = CF_NEW(arena, struct cf_analysis, 1);
  analysis->profile = profile;
  analysis->cache = (struct cf_cache){64, 32768, 8};
  analysis->basis = CF_BASIS_NO_SAMPLES;
  analysis->structs = CF_NEW(arena, struct cf_struct_analysis, profile->struct_count);
  for (uint32_t i = 0; i < profile->struct_count; i++) {
    const struct cf_struct *record = &profile->structs[i];
    uint64_t count = cf_struct_count(record);
    if (count)
      analysis->structs[analysis->struct_count++] = (struct cf_struct_analysis){
          .record = record, .count = count, .difference_score = cf_difference_score(record)};
  }
  cf_sort(arena, analysis->structs, analysis->struct_count, sizeof *analysis->structs,
          compare_worst_first, NULL);
  return analysis;
}
