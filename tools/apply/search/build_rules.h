// Whether a build installs a header or writes a source, as far as its files show.
#ifndef CF_APPLY_SEARCH_BUILD_RULES_H
#define CF_APPLY_SEARCH_BUILD_RULES_H

#include "text/source_file.h"

#include <optional>
#include <set>

namespace cachefrag {

// Reads the install scripts that CMake and Meson write, and makefiles.
class BuildRules {
public:
  // Those in the folders, and in the folders above them.
  BuildRules(const std::set<std::string> &folders, SourceFiles &files);

  std::optional<Place> findInstallRule(StringRef header) const;
  std::optional<Place> findWritingRule(StringRef source) const;

private:
  std::vector<const SourceFile *> scripts;
};

} // namespace cachefrag

#endif
