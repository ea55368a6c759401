// Parses the edited text, and checks it against what was predicted and what was there before.
#ifndef CF_APPLY_PLAN_VERIFY_H
#define CF_APPLY_PLAN_VERIFY_H

#include "plan/draft.h"

namespace cachefrag {

struct Fault {
  size_t unit;
  Target *target; // null where the fault does not tell
  std::string reason;
};

// The units have been parsed before.
std::vector<Fault> verify(const Project &project, const Project::Units &units,
                          ArrayRef<Target *> targets, const Draft &draft);

} // namespace cachefrag

#endif
