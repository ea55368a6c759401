// Takes each target from a suggested order to checked edits, a better-founded order, or a refusal.
#ifndef CF_APPLY_PLANNER_H
#define CF_APPLY_PLANNER_H

#include "draft.h"

namespace cachefrag {

// The draft holds the edits of the targets that are still live afterwards.
Draft plan(Project &project, Advisor &advisor, std::vector<Target> &targets, bool assertLines);

} // namespace cachefrag

#endif
