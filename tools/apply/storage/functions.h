// Writes the functions that take the place of malloc, free and memset, and rewrites their calls.
#ifndef CF_APPLY_STORAGE_FUNCTIONS_H
#define CF_APPLY_STORAGE_FUNCTIONS_H

#include "storage/additions.h"
#include "storage/survey.h"

namespace cachefrag {

// So few freed objects of a pool stay in the caches, in whatever order they are used again.
constexpr unsigned MaxUnsortedObjects = 8192;
// Objects that are freed in turn count as scattered unless they lie in one stretch of this size.
constexpr unsigned NearbyBytes = 16384;

// Single objects come from a pool, unless there is an alignment.
struct FunctionRequest {
  std::vector<Call> calls;          // of plain allocators, with text that can be replaced
  std::string coldTag, coldPointer; // for a split
  uint32_t alignBytes = 0;
};

// Makes it a call of `name`. `takesCount` is for an allocation that wants a count even of one
// object.
void rewriteCall(const Call &call, const std::string &name, const std::string &type,
                 bool takesCount, Rewrite &rewrite);

// False after a refusal.
bool writeFunctions(const Survey &survey, const FunctionRequest &request, Rewrite &rewrite);

} // namespace cachefrag

#endif
