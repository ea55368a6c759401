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

// Parses the units with the draft's text, but for those that could not be parsed before it.
std::map<size_t, UnitFacts> parseEdited(const Project &project, const Project::Units &units,
                                        const Draft &draft, const WantedStructs &wanted,
                                        bool needsPinFacts, SourceFiles &editedFiles);

// A reason, or nothing.
std::string findNewError(const UnitFacts &before, const UnitFacts &after);

// The units have been parsed before.
std::vector<Fault> verify(const Project &project, const Project::Units &units,
                          ArrayRef<Target *> targets, const Draft &draft);

} // namespace cachefrag

#endif
