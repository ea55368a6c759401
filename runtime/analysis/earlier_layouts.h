/* For comparing two builds: replays the later run's samples with the earlier build's layouts. Two
 * runs sample different moments, which can hide a real change; a replay compares the layouts on the
 * very same accesses. */
#ifndef CF_ANALYSIS_EARLIER_LAYOUTS_H
#define CF_ANALYSIS_EARLIER_LAYOUTS_H

#include "analysis/result/result.h"

/* One struct in both builds. */
struct cf_earlier_layout {
  const struct cf_struct *before, *after; /* in: `after` is a struct of the analysed profile */
  const uint32_t *origins; /* in: per field of `after`, its index in `before`, or CF_NONE */
  double saved_misses;     /* out: by going back to `before`; negative for a loss */
  bool is_significant;     /* out: it is a saving, and not chance */
  bool is_whole;           /* out: false if the size changed, and the objects could not be moved */
};

/* Both versions of a struct must pass this. */
bool cf_can_replay(const struct cf_struct *record);

/* Goes back to one layout after another, each on top of those before it. */
void cf_replay_earlier_layouts(struct cf_arena *arena, const struct cf_analysis *analysis,
                               uint32_t effort, struct cf_earlier_layout *layouts, uint32_t count);

#endif
