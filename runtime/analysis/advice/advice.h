/* Decides which new orders to suggest. In go the visits of every struct; out come suggestions, and
 * the hot-cold findings.
 *
 *   sample_advice.h  searches each struct that misses enough, replays the order that it finds, and
 *                    suggests it if the saving is large enough and not chance
 *   unpinned.h       looks for the order that a struct could have without some of its pins
 *   count_advice.h   does what it can for structs that have no samples
 *
 * thresholds.h says what is large enough. This file holds what advice from samples and from
 * counts share. */
#ifndef CF_ANALYSIS_ADVICE_ADVICE_H
#define CF_ANALYSIS_ADVICE_ADVICE_H

#include "analysis/layout/nesting.h"
#include "analysis/search/search.h"
#include "analysis/sharing/sharing.h"
#include "analysis/waiting/waiting.h"

struct cf_adviser {
  struct cf_arena *arena; /* for results */
  struct cf_analysis *analysis;
  const struct cf_nesting *nestings;
  const struct cf_sharing *sharing;
  const struct cf_waiting *waiting; /* while there is a trace */
  struct cf_cache smaller_cache;    /* orders must suit this one too; all zeros for none */
  uint32_t effort;
  void (*progress)(void *context, uint32_t done, uint32_t total); /* may be null */
  void *progress_context;
};

/* Its index among the profile's structs. */
uint32_t cf_struct_index(const struct cf_adviser *adviser,
                         const struct cf_struct_analysis *analysis);

/* One search for a struct whose layout is advisable. The result lives in the adviser's arena and
 * honours every pin. It does no harm if the heap shifts. See cf_goal for `least_saving`. */
struct cf_search_result cf_search_struct(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                         const struct cf_visits *visits, bool may_shrink,
                                         double least_saving, uint64_t instructions);

/* The same under other pins: those of `record`, which is a copy of the visits' struct. */
struct cf_search_result cf_search_with_pins(const struct cf_adviser *adviser,
                                            struct cf_arena *scratch,
                                            const struct cf_visits *visits,
                                            const struct cf_struct *record, bool may_shrink,
                                            double least_saving, uint64_t instructions);

/* Whether threads contend for its fields, truly or falsely. */
bool cf_is_shared_by_threads(const struct cf_adviser *adviser, uint32_t struct_index);

/* What keeps the struct from having this size, its own pins apart. */
enum cf_obstacle cf_obstacle_to_resizing(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                         uint32_t struct_index, uint64_t size_bytes);

/* A copy of the layout without the padding at its end, if that only keeps the size; else null. */
struct cf_suggestion *cf_without_end_padding(const struct cf_adviser *adviser,
                                             struct cf_arena *scratch, uint32_t struct_index,
                                             const struct cf_suggestion *layout);

void cf_report_progress(const struct cf_adviser *adviser, uint32_t done, uint32_t total);

#endif
