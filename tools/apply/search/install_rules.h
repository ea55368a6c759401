// Whether a build installs a header, as far as its files show.
#ifndef CF_APPLY_SEARCH_INSTALL_RULES_H
#define CF_APPLY_SEARCH_INSTALL_RULES_H

#include "text/source_file.h"

#include <optional>
#include <set>

namespace cachefrag {

// Reads the install scripts that CMake and Meson write, and makefiles.
class InstallRules {
public:
  // Those in the folders, and in the folders above them.
  InstallRules(const std::set<std::string> &folders, SourceFiles &files);

  std::optional<Place> findRuleFor(StringRef header) const;

private:
  std::vector<const SourceFile *> scripts;
};

} // namespace cachefrag

#endif
