// Takes each struct from a suggested order to checked edits, another order, or a refusal.
//
// In: the structs and their orders (target.h), and the user's units (project.h).
// Out: the edits of the structs that were not refused (draft.h).
//
// It parses the units that see a struct, and writes the edits. What cannot be edited goes back to
// the analysis as a constraint, for a new order. The edited text is parsed and checked last
// (verify.h).
//
//   program_pins.h   the pins that bind it          unseen_code.h   code that was not compiled
//   constraints.h    which of them an order breaks  coverage.h      which code that is
//   request.h        the user's options             abi.h           signs of a changed ABI
#ifndef CF_APPLY_PLAN_PLANNER_H
#define CF_APPLY_PLAN_PLANNER_H

#include "plan/draft.h"

namespace cachefrag {

// The draft holds the edits of the targets that are still live afterwards.
Draft plan(Project &project, Advisor &advisor, std::vector<Target> &targets, bool assertLines);

} // namespace cachefrag

#endif
