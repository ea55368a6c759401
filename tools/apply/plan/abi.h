// Signs that code outside the build depends on a struct's layout.
#ifndef CF_APPLY_PLAN_ABI_H
#define CF_APPLY_PLAN_ABI_H

#include "plan/target.h"

namespace cachefrag {

// For each target that a shared library exports, or whose header is installed, a line that says so.
std::map<const Target *, std::string> findOutsideUsers(Project &project,
                                                       ArrayRef<Target *> targets);

// Other projects may fill a struct of an installed header by position, and would get the wrong
// fields without an error. Gives a doubt for each target that this project fills that way.
std::map<Target *, Constraint> doubtOutsideInitialisers(Project &project,
                                                        ArrayRef<Target *> targets);

// Adds a note to each target that has outside users.
void noteAbiChanges(Project &project, ArrayRef<Target *> targets);

} // namespace cachefrag

#endif
