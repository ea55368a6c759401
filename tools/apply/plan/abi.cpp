#include "plan/abi.h"

#include "search/install_rules.h"

#include "llvm/Support/Path.h"

namespace cachefrag {

std::map<const Target *, std::string> findOutsideUsers(Project &project,
                                                       ArrayRef<Target *> targets) {
  std::map<const Target *, std::string> signs;
  std::set<std::string> folders;
  for (const Target *target : targets) {
    for (const Layout *layout : target->definitions)
      folders.insert(llvm::sys::path::parent_path(layout->key.definition.file->path).str());
    for (size_t unit : target->units)
      folders.insert(project.units[unit].directory);
  }
  InstallRules rules(folders, project.files);
  std::map<const SourceFile *, std::optional<Place>> ruleOf;
  for (Target *target : targets) {
    if (const cf_export *symbol = target->record->exported_by) {
      signs.emplace(target, std::string("a shared library exports ") + symbol->name + " (" +
                                Place{symbol->place.file, symbol->place.line}.describe() +
                                "), which reaches it");
      continue;
    }
    for (const Layout *layout : target->definitions) {
      const SourceFile *header = layout->key.definition.file;
      if (layout->isInHeader && !ruleOf.count(header))
        ruleOf[header] = rules.findRuleFor(header->path);
      if (std::optional<Place> rule = ruleOf[header])
        signs.emplace(target,
                      displayPath(header->path) + " is installed (" + rule->describe() + ")");
    }
  }
  return signs;
}

void noteAbiChanges(Project &project, ArrayRef<Target *> targets) {
  std::map<const Target *, std::string> signs = findOutsideUsers(project, targets);
  for (Target *target : targets)
    if (auto sign = signs.find(target); sign != signs.end())
      target->note("changes an ABI, so all that uses it must be rebuilt: " + sign->second);
}

} // namespace cachefrag
