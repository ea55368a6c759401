#include "analysis/result/result.h"

#include "support/numbers.h"

const char *cf_finding_kind_name(enum cf_finding_kind kind) {
  static const char *const names[] = {[CF_FINDING_HOT_COLD] = "hot-cold",
                                      [CF_FINDING_SPLIT] = "split",
                                      [CF_FINDING_FALSE_SHARING] = "false-sharing",
                                      [CF_FINDING_SHRINK] = "shrink",
                                      [CF_FINDING_POOL] = "pool",
                                      [CF_FINDING_ALIGN] = "align",
                                      [CF_FINDING_EMBED] = "embed"};
  return names[kind];
}

const struct cf_finding *cf_find_finding(const struct cf_struct_analysis *entry,
                                         enum cf_finding_kind kind) {
  for (uint32_t i = 0; i < entry->finding_count; i++)
    if (entry->findings[i].kind == kind)
      return &entry->findings[i];
  return NULL;
}

double cf_time_saving(const struct cf_struct_analysis *entry) {
  double split = 0;
  double without_split = 0;
  double with_either = 0;
  for (uint32_t i = 0; i < entry->finding_count; i++) {
    const struct cf_finding *finding = &entry->findings[i];
    if (finding->kind == CF_FINDING_SPLIT)
      split += finding->time_saving;
    else if (finding->kind == CF_FINDING_FALSE_SHARING || finding->kind == CF_FINDING_EMBED)
      with_either += finding->time_saving;
    else
      without_split += finding->time_saving;
  }
  return with_either + (split > without_split ? split : without_split);
}

double cf_possible_time_saving(const struct cf_analysis *analysis, double share) {
  const double most_share = 0.97; /* some work is always left */
  return CF_MIN(share, CF_MIN(analysis->waits.share + analysis->heap_time_saving, most_share));
}

bool cf_fails_by_default(const struct cf_finding *finding) {
  return finding->kind == CF_FINDING_HOT_COLD || finding->kind == CF_FINDING_FALSE_SHARING ||
         finding->is_last_resort;
}

bool cf_needs_order(const struct cf_finding *finding) {
  return finding->kind == CF_FINDING_HOT_COLD || finding->kind == CF_FINDING_FALSE_SHARING ||
         (finding->kind == CF_FINDING_SHRINK && finding->order);
}

bool cf_has_advice(const struct cf_struct_analysis *entry) {
  return entry->finding_count || entry->suggestion;
}

int64_t cf_bytes_saving(const struct cf_struct_analysis *entry) {
  bool has_split = cf_find_finding(entry, CF_FINDING_SPLIT);
  int64_t bytes = 0;
  for (uint32_t i = 0; i < entry->finding_count; i++) {
    enum cf_finding_kind kind = entry->findings[i].kind;
    if (!has_split || kind == CF_FINDING_SPLIT || kind == CF_FINDING_EMBED ||
        kind == CF_FINDING_FALSE_SHARING)
      bytes += entry->findings[i].bytes_saving;
  }
  return bytes;
}

uint64_t cf_saving_without_pins(const struct cf_struct_analysis *entry) {
  const struct cf_suggestion *layout = entry->unpinned_layout;
  return layout ? layout->misses_before - layout->misses_after : 0;
}
