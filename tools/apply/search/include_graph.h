// Which files of the source tree include which, judged by their names alone.
#ifndef CF_APPLY_SEARCH_INCLUDE_GRAPH_H
#define CF_APPLY_SEARCH_INCLUDE_GRAPH_H

#include "text/source_file.h"

#include <set>

namespace cachefrag {

struct Inclusions {
  std::set<const SourceFile *> files;
  std::set<std::string> folders; // in which the compiler would have to look for them
};

class IncludeGraph {
public:
  explicit IncludeGraph(ArrayRef<const SourceFile *> tree);

  // Directly or not, in any branch. A name means the nearest file that has it.
  Inclusions findIncluded(const SourceFile &file);
  const Inclusions &findDirect(const SourceFile &file);

private:
  std::multimap<StringRef, const SourceFile *> byName;
  std::map<const SourceFile *, Inclusions> direct;
};

} // namespace cachefrag

#endif
