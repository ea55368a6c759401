// Signs that code outside the build depends on a struct's layout.
#ifndef CF_APPLY_PLAN_ABI_H
#define CF_APPLY_PLAN_ABI_H

#include "plan/target.h"

namespace cachefrag {

// Sets the targets' `outsideUse` and `isInstalled`.
void findOutsideUsers(Project &project, ArrayRef<Target *> targets);

// Other projects may fill a struct of an installed header by position, and would get the wrong
// fields without an error. Gives a doubt if this project fills it that way.
std::optional<Constraint> doubtOutsideInitialisers(const Project &project, const Target &target);

} // namespace cachefrag

#endif
