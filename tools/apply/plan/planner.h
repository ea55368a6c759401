// Takes each struct from a suggested order to checked edits, another order, or a refusal.
//
// In: the structs and their orders (target.h), and the user's units (project/project.h).
// Out: the edits of the structs that were not refused (draft.h).
//
// It parses the units that see a struct, and writes the edits. What cannot be edited goes back to
// the analysis as a constraint, for a new order. The edited text is parsed and checked last
// (verify.h).
//
//   program_pins.h   the pins that bind it   unseen_code.h   code that was not compiled
//   request.h        the user's options      namesakes.h     other definitions of a struct's name
//   abi.h            signs of a changed ABI
//   storage_targets.h   what a pool, an alignment or a split asks of the struct's layout
#ifndef CF_APPLY_PLAN_PLANNER_H
#define CF_APPLY_PLAN_PLANNER_H

#include "plan/draft.h"

namespace cachefrag {

// What takes care of the changes beyond an order. Both steps return false after a refusal, or once
// they have parsed more, and the plan is then made again.
class StorageSteps {
public:
  // Before the orders are written. It gives a suggestion to each target that needs one.
  virtual bool prepare(ArrayRef<Target *> targets) = 0;
  // Once they have passed their check. `redraft` gives their draft with further edits.
  virtual bool finish(llvm::function_ref<Draft(const FurtherEdits &)> redraft, Draft &draft) = 0;

protected:
  ~StorageSteps() = default;
};

// The draft holds the edits of the targets that are still live afterwards.
Draft plan(Project &project, Advisor &advisor, std::vector<Target> &targets, bool assertLines,
           StorageSteps &storage);

} // namespace cachefrag

#endif
