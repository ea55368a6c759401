#include "plan/namesakes.h"

#include "parse/definitions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace cachefrag {
namespace {

// The same name in another class or namespace, or with no field in common, is another struct.
bool couldReplace(Position namesake, const Layout &layout) {
  const SourceFile &file = *namesake.file;
  auto isNamed = [&](StringRef word) { return !findCodeWord(file, word).empty(); };
  StringRef qualified = StringRef(layout.name).split('<').first;
  StringRef scope = qualified.contains("::") ? qualified.rsplit("::").first : "";
  int depth = 0;
  for (const Token &token : file.tokens({0, namesake.offset}))
    depth += token.inDirective ? 0 : token.nesting();
  bool isInScope = scope.empty() ? depth == 0 || layout.dialect.c || isNamed("extern")
                                 : isNamed(simpleName(scope));
  return isInScope &&
         llvm::any_of(layout.members, [&](const Member &member) { return isNamed(member.name); });
}

std::optional<Position> findReplacement(const Target &target, const SourceFile &file) {
  const Layout &layout = *target.definitions.front();
  for (const std::string &alias : layout.aliases)
    for (unsigned offset : findCodeWord(file, alias))
      if (Position name = {&file, offset};
          definesNamesake(target, {name, Relation::Alias}) && couldReplace(name, layout))
        return name;
  return std::nullopt;
}

// A file of the same name is mostly a copy for distribution, or another project's. Those for two
// platforms lie in neighbouring folders, and differ.
bool seemsChosenInPlaceOf(const SourceFile &other, const SourceFile &home) {
  using llvm::sys::path::filename;
  using llvm::sys::path::parent_path;
  return filename(other.path) != filename(home.path) ||
         (other.text != home.text &&
          parent_path(parent_path(other.path)) == parent_path(parent_path(home.path)));
}

// What the files include, directly or not, in any branch and under any -I flags.
std::set<const SourceFile *> findUnread(const std::set<const SourceFile *> &read,
                                        IncludeGraph &includes) {
  std::set<const SourceFile *> unread;
  for (const SourceFile *file : read)
    for (const SourceFile *included : includes.findDirect(*file).files)
      if (!read.count(included) && unread.insert(included).second)
        unread.merge(includes.findIncluded(*included).files);
  for (const SourceFile *file : read)
    unread.erase(file);
  return unread;
}

} // namespace

bool definesNamesake(const Target &target, const Mention &mention) {
  const SourceFile &file = *mention.position.file;
  const Token *name = file.tokenAt(mention.position.offset);
  const Token *next = file.nextCode(name);
  if (mention.relation != Relation::Alias)
    return false;
  if (file.previousCode(name)->is("}") && next->isOneOf({";", ","}))
    return llvm::none_of(target.definitions, [&](const Layout *layout) {
      return layout->key.definition.file == &file &&
             layout->closingBrace == file.previousCode(name)->begin;
    });
  if (!file.previousCode(name)->isOneOf({"struct", "class"}) || !next->isOneOf({"{", "final", ":"}))
    return false;
  while (!next->empty() && !next->isOneOf({"{", ";"}))
    next = file.nextCode(next);
  return next->is("{") && !target.isDefinedAt({&file, next->begin});
}

std::set<const SourceFile *> dropUsersOfNamesakes(const Target &target, IncludeGraph &includes,
                                                  const Coverage &coverage,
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
  std::set<const SourceFile *> users;
  for (auto [file, isUser] : isDropped)
    if (isUser)
      users.insert(file);
  return users;
}

std::optional<Alternative> findAlternative(const Project &project, const Target &target,
                                           IncludeGraph &includes) {
  const Layout &layout = *target.definitions.front();
  const SourceFile &home = *layout.key.definition.file;
  // A file that was built in several configurations has had all of them parsed.
  std::map<std::string, std::set<const SourceFile *>> readByMainFile;
  for (const auto &[unit, facts] : project.facts)
    for (const auto &[file, use] : facts.files)
      readByMainFile[project.units[unit].mainFile].insert(file);
  std::set<Position> unread; // by path, so that the answer is always the same
  for (const auto &[path, read] : readByMainFile)
    if (read.count(&home))
      for (const SourceFile *file : findUnread(read, includes))
        unread.insert({file, 0});
  std::optional<Alternative> found;
  for (auto [file, start] : unread)
    if (std::optional<Position> name = findReplacement(target, *file);
        name && !(found && found->isLikely))
      found = {name->place(), seemsChosenInPlaceOf(*file, home)};
  return found;
}

} // namespace cachefrag
