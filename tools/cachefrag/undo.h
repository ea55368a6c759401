/* Sharpens a comparison with what a replay of the earlier layouts shows. */
#ifndef CF_TOOLS_UNDO_H
#define CF_TOOLS_UNDO_H

#include "changes.h"

/* Where a measured change is lost in its noise, replaces it by the replayed one, if that agrees
 * with it and its struct is among those that miss most. */
void cf_replay_old_layouts(struct cf_arena *arena, const struct cf_analysis *after,
                           struct cf_comparison *comparison);

#endif
