// Makes the changes that go beyond an order: pools, splits, alignment and padded elements.
//
// In: the planner's targets, and what each unit does with their objects (uses/uses.h).
// Out: edits on top of the planner's draft, or a refusal with its line.
//
// survey.h joins the units' uses, and holds the checks that the changes share. changes.h decides
// what each needs. The code is written by functions.h for malloc and free, and by members.h for a
// class; additions.h finds its place and style. allocators.h looks through wrappers.
//
// The edited program is then parsed, and escapes.h follows the objects' addresses through it. A
// release that was not rewritten shows there, however it was missed.
#ifndef CF_APPLY_STORAGE_STORAGE_H
#define CF_APPLY_STORAGE_STORAGE_H

#include "plan/planner.h"
#include "storage/additions.h"

namespace cachefrag {

class StorageChanges final : public StorageSteps {
public:
  StorageChanges(Project &project, const Advisor &advisor) : project(project), advisor(advisor) {}

  bool prepare(ArrayRef<Target *> targets) override;
  bool finish(llvm::function_ref<Draft(const FurtherEdits &)> redraft, Draft &draft) override;

private:
  using Planned = std::pair<Target *, Rewrite>;

  static FurtherEdits combine(ArrayRef<Planned> some);
  void blame(size_t unit, const std::string &error,
             llvm::function_ref<Draft(const FurtherEdits &)> redraft);
  bool followAddresses(const std::map<size_t, UnitFacts> &edited, const Draft &draft);

  Project &project;
  const Advisor &advisor;
  std::vector<Planned> planned;
};

} // namespace cachefrag

#endif
