// Which text the units that have been parsed so far have compiled.
#ifndef CF_APPLY_PROJECT_COVERAGE_H
#define CF_APPLY_PROJECT_COVERAGE_H

#include "project/project.h"

namespace cachefrag {

class Coverage {
public:
  explicit Coverage(const Project &project);

  // By a parsed unit.
  bool isRead(const SourceFile &file) const { return files.count(&file); }
  // By a unit of the build, parsed or not.
  bool isBuilt(const SourceFile &file) const { return builtPaths.count(file.path); }
  // Whether its file is read, and every unit skipped it.
  bool isInactive(Position position) const;
  bool isDiscarded(Position position) const { return discarded.count(position); }
  // The #if branches in the range that hold code which every unit skipped.
  std::vector<Range> findInactiveBranches(const SourceFile &file, Range range) const;

private:
  std::map<const SourceFile *, FileUse> files;
  std::set<std::string> builtPaths;
  std::set<Position> discarded;
};

} // namespace cachefrag

#endif
