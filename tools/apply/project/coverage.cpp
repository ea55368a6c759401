#include "project/coverage.h"

#include "text/conditions.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {

Coverage::Coverage(const Project &project) : builtPaths(project.builtPaths()) {
  for (const auto &[index, facts] : project.facts) {
    if (!facts.isParsed)
      continue;
    for (const auto &[file, use] : facts.files) {
      files[file].times += use.times;
      llvm::append_range(files[file].inactive, use.inactive);
    }
    for (const DiscardedArgument &argument : facts.discardedArguments)
      discarded.insert(argument.words.begin(), argument.words.end());
  }
}

bool Coverage::isInactive(Position position) const {
  auto known = files.find(position.file);
  if (known == files.end())
    return false;
  auto times = static_cast<unsigned>(llvm::count_if(
      known->second.inactive, [&](Range range) { return range.contains(position.offset); }));
  return times && times >= known->second.times;
}

std::vector<Range> Coverage::findInactiveBranches(const SourceFile &file, Range range) const {
  std::vector<Range> branches;
  if (!file.slice(range).contains('#'))
    return branches;
  for (const IfBlock &block : findIfBlocks(file, range))
    for (size_t index = 0; index < block.branchCount(); index++)
      if (Range text = block.branch(index);
          hasCode(file, text) && isInactive({&file, text.end - 1}))
        branches.push_back(text);
  return branches;
}

} // namespace cachefrag
