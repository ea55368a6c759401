// What a function that is called like malloc or free really does, through any wrappers.
#ifndef CF_APPLY_STORAGE_ALLOCATORS_H
#define CF_APPLY_STORAGE_ALLOCATORS_H

#include "project/project.h"
#include "uses/uses.h"

namespace cachefrag {

struct Allocator {
  enum Role { Other, Allocates, Releases };

  Role role = Other;
  bool clears = false;
  std::string whyOther; // such as "zmalloc (zmalloc.c:90) does more than call malloc or free"
};

// As that unit calls it. It may parse the units that define wrappers.
Allocator findAllocator(Project &project, size_t unit, const Callee &callee);

// A conversion to the struct of memory that may never have been one.
std::optional<Place> findRawMemory(Project &project, const Uses &uses);

// These search the words of all the build's files, so they may find too much.
std::optional<Place> findCall(Project &project, std::initializer_list<StringRef> functions);
// An operator with further parameters, as for a placement new, does not count.
std::optional<Place> findOwnDefinition(Project &project,
                                       std::initializer_list<StringRef> functions);

std::vector<const SourceFile *> builtFiles(Project &project);

} // namespace cachefrag

#endif
