// Writes the members that give a class a pool or a cold part, without touching its users.
#ifndef CF_APPLY_STORAGE_MEMBERS_H
#define CF_APPLY_STORAGE_MEMBERS_H

#include "storage/additions.h"
#include "storage/survey.h"

namespace cachefrag {

// For the change's members, and still without its own lines.
Nest startNest(const Survey &survey);

// An operator new and an operator delete.
void writePoolMembers(const Survey &survey, Rewrite &rewrite);

// Moves the change's members, in the target's order, into an object that the class owns. Gives what
// has to stand before each use of them, or nothing after a refusal. Where memset clears the
// objects, those members must come last.
std::string writeColdMembers(const Survey &survey, bool withPool, Rewrite &rewrite);

// Those that hold the definition, or a use of one of the change's fields.
std::vector<const SourceFile *> filesWithFields(const Survey &survey);

} // namespace cachefrag

#endif
