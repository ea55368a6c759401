#include "plan/abi.h"

#include "search/build_rules.h"

#include "llvm/Support/Path.h"

namespace cachefrag {
namespace {

// The last member of the layout that the list reaches by position.
std::optional<uint32_t> lastByPosition(const List &list, const Layout &layout) {
  std::optional<uint32_t> last;
  if (list.kind == List::Constructor || list.isZero)
    return last;
  for (const ListElement &element : list.elements)
    for (size_t depth = element.designators; depth < element.path.size(); depth++)
      if (const Step &step = element.path[depth];
          step.kind == Step::Field && step.layout == layout.key)
        last = std::max<uint32_t>(last.value_or(0), step.index);
  return last;
}

// One doubt stands for all such lists, so that one line sets it aside. Those in the struct's own
// header do not count: they serve its users, who then need none.
std::optional<Constraint> doubtLongestList(const Project &project, const Layout &layout) {
  std::optional<Constraint> doubt;
  for (const auto &[anchor, site] : project.sites)
    for (const List &list : site.uses) {
      std::optional<uint32_t> last = lastByPosition(list, layout);
      if (last && anchor.file != layout.key.definition.file &&
          (!doubt || std::tie(doubt->last, list.place.path, list.place.line) <
                         std::tie(*last, doubt->place.path, doubt->place.line)))
        doubt = {CF_PIN_PREFIX,
                 0,
                 *last,
                 "its header is installed, and other projects may initialise it by position as "
                 "this one does",
                 list.place,
                 Constraint::Doubt};
    }
  return doubt;
}

} // namespace

void findOutsideUsers(Project &project, ArrayRef<Target *> targets) {
  std::set<std::string> folders;
  for (const Target *target : targets) {
    for (const Layout *layout : target->definitions)
      folders.insert(llvm::sys::path::parent_path(layout->key.definition.file->path).str());
    for (size_t unit : target->units)
      folders.insert(project.units[unit].directory);
  }
  BuildRules rules(folders, project.files);
  std::map<const SourceFile *, std::optional<Place>> ruleOf;
  for (Target *target : targets) {
    for (const Layout *layout : target->definitions) {
      const SourceFile *header = layout->key.definition.file;
      if (layout->isInHeader && !ruleOf.count(header))
        ruleOf[header] = rules.findInstallRule(header->path);
      if (std::optional<Place> rule = ruleOf[header];
          rule && !std::exchange(target->isInstalled, true))
        target->outsideUse = displayPath(header->path) + " is installed (" + rule->describe() + ")";
    }
    if (const cf_export *symbol = target->record->exported_by)
      target->outsideUse = std::string("a shared library exports ") + symbol->name + " (" +
                           Place{symbol->place.file, symbol->place.line}.describe() +
                           "), which reaches it";
  }
}

std::optional<Constraint> doubtOutsideInitialisers(const Project &project, const Target &target) {
  return target.isInstalled ? doubtLongestList(project, *target.definitions.front()) : std::nullopt;
}

} // namespace cachefrag
