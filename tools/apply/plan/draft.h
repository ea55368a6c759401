// The edits that give each target the new order that is planned for it so far.
#ifndef CF_APPLY_PLAN_DRAFT_H
#define CF_APPLY_PLAN_DRAFT_H

#include "fields/body.h"
#include "plan/target.h"

namespace cachefrag {

struct Draft {
  std::vector<FileChange> changes;
  std::map<LayoutKey, Reordering> reorderings;
  std::map<const Target *, size_t> listEdits; // how many initialisers change for it
  std::map<const Target *, std::string> assertionObstacles;
  // False if an order cannot be written. Its target then has a new constraint or is refused.
  bool isComplete = true;
};

// What the changes beyond an order add to a draft.
struct FurtherEdits {
  std::vector<Edit> edits;
  std::map<const Target *, Nest> nests;
};

// `assertedLineBytes` is the size of a cache line if assertions are wanted, and else 0.
Draft draftEdits(Project &project, ArrayRef<Target *> targets, uint32_t assertedLineBytes,
                 const FurtherEdits &further = {});

} // namespace cachefrag

#endif
