#include "plan/namesakes.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {

bool definesNamesake(const Target &target, const Mention &mention) {
  const SourceFile &file = *mention.position.file;
  const Token *name = file.tokenAt(mention.position.offset);
  const Token *brace = file.nextCode(name);
  if (file.previousCode(name)->is("}") && brace->is(";"))
    return mention.relation == Relation::Alias &&
           llvm::none_of(target.definitions, [&](const Layout *layout) {
             return layout->key.definition.file == &file &&
                    layout->closingBrace == file.previousCode(name)->begin;
           });
  return mention.relation == Relation::Alias && brace->is("{") &&
         file.previousCode(name)->isOneOf({"struct", "class"}) &&
         !target.isDefinedAt({&file, brace->begin});
}

void dropUsersOfNamesakes(const Target &target, IncludeGraph &includes, const Coverage &coverage,
                          std::vector<Mention> &mentions) {
  std::vector<const SourceFile *> homes = target.definingFiles();
  std::set<const SourceFile *> namesakes;
  for (const Mention &mention : mentions)
    if (definesNamesake(target, mention))
      namesakes.insert(mention.position.file);
  std::map<const SourceFile *, bool> isDropped;
  llvm::erase_if(mentions, [&](const Mention &mention) {
    const SourceFile &file = *mention.position.file;
    auto [known, isNew] = isDropped.try_emplace(&file);
    if (isNew && !namesakes.empty() && !coverage.isBuilt(file)) {
      std::set<const SourceFile *> included = includes.findIncluded(file).files;
      included.insert(&file);
      auto isIncluded = [&](const SourceFile *other) { return included.count(other) > 0; };
      known->second = llvm::any_of(namesakes, isIncluded) && llvm::none_of(homes, isIncluded);
    }
    return known->second && !(isMainFileName(file.path) && definesNamesake(target, mention));
  });
}

std::optional<Place> findAlternative(const Project &project, const Target &target,
                                     IncludeGraph &includes, ArrayRef<Mention> mentions) {
  std::map<const SourceFile *, Position> namesakes;
  for (const Mention &mention : mentions)
    if (definesNamesake(target, mention) &&
        llvm::any_of(target.definitions.front()->members, [&](const Member &member) {
          return !findWord(mention.position.file->text, member.name).empty();
        }))
      namesakes.emplace(mention.position.file, mention.position);
  std::map<std::string, std::set<const SourceFile *>> readByMainFile;
  for (const auto &[unit, facts] : project.facts)
    for (const auto &[file, use] : facts.files)
      readByMainFile[project.units[unit].mainFile].insert(file);
  for (const auto &[unit, facts] : project.facts) {
    const std::set<const SourceFile *> &read = readByMainFile[project.units[unit].mainFile];
    if (namesakes.empty() || !target.isReadBy(facts))
      continue;
    for (const SourceFile *file : read)
      for (const SourceFile *included : includes.findDirect(*file).files)
        if (namesakes.count(included) && !read.count(included))
          return namesakes.at(included).place();
  }
  return std::nullopt;
}

} // namespace cachefrag
