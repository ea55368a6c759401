// What a new order may affect that no parsed unit shows.
#ifndef CF_APPLY_PLAN_UNSEEN_CODE_H
#define CF_APPLY_PLAN_UNSEEN_CODE_H

#include "plan/target.h"

namespace cachefrag {

// Adds notes to each target on files that were not compiled, inactive #if branches and unused
// macros.
void noteUnseenCode(Project &project, ArrayRef<Target *> targets);

// A warning about the headers that define the targets, or nothing if none does.
std::string warnOfAbi(ArrayRef<Target *> targets);

} // namespace cachefrag

#endif
