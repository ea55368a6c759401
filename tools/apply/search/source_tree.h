// The C and C++ files under a folder.
#ifndef CF_APPLY_SEARCH_SOURCE_TREE_H
#define CF_APPLY_SEARCH_SOURCE_TREE_H

#include "text/source_file.h"

#include <set>

namespace cachefrag {

// Leaves out hidden folders and links. Says whether the search was complete.
bool findSources(const std::string &root, std::set<std::string> &paths);

} // namespace cachefrag

#endif
