#include "blind_spots.h"

#include "rewrite/statements.h"
#include "text/provenance.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace fs = llvm::sys::fs;

namespace cachefrag {
namespace {

constexpr size_t MaxListedPlaces = 8;
constexpr size_t MaxSearchedEntries = 500000;

std::set<std::string> namesOf(const Target &target) {
  std::set<std::string> names;
  for (const Layout *layout : target.layouts)
    names.insert(layout->aliases.begin(), layout->aliases.end());
  return names;
}

std::string listPlaces(const std::set<Position> &positions) {
  std::vector<std::string> places;
  for (Position position : positions)
    if (places.size() < MaxListedPlaces)
      places.push_back(position.place().describe());
  size_t more = positions.size() - places.size();
  return llvm::join(places, ", ") + (more ? " and " + std::to_string(more) + " more" : "");
}

// The offsets at which code, not a comment or a string, has one of the names.
std::vector<unsigned> findUses(const SourceFile &file, const std::set<std::string> &names) {
  std::vector<unsigned> uses;
  for (const std::string &name : names)
    for (unsigned offset : findWord(file.text, name))
      if (const Token *token = file.tokenAt(offset); token->kind == Token::Word) {
        const Token *directive = file.previousCode(file.tokenAt(file.lineStart(offset)) + 1);
        if (!directive->startsDirective || directiveName(file, *directive) != "include")
          uses.push_back(offset);
      }
  llvm::sort(uses);
  return uses;
}

// The branches of each file that no parsed unit compiled.
class InactiveCode {
public:
  explicit InactiveCode(const Project &project) {
    for (const auto &[index, facts] : project.facts)
      for (const auto &[file, use] : facts.files) {
        files[file].times += use.times;
        llvm::append_range(files[file].inactive, use.inactive);
      }
  }

  void findNames(const std::set<std::string> &names, std::set<Position> &branches) const {
    for (const auto &[file, use] : files)
      if (!use.inactive.empty())
        for (unsigned offset : findUses(*file, names))
          add(file, offset, branches);
  }

  void findWithin(const SourceFile *file, Range range, std::set<Position> &branches) const {
    auto known = files.find(file);
    if (known == files.end() || llvm::none_of(known->second.inactive, [&](Range inactive) {
          return range.contains(inactive.begin);
        }))
      return;
    for (const Token &token : file->tokens(range))
      if (token.kind != Token::Comment && !token.inDirective)
        add(file, token.begin, branches);
  }

private:
  void add(const SourceFile *file, unsigned offset, std::set<Position> &branches) const {
    const FileUse &use = files.at(file);
    unsigned times = 0;
    unsigned start = 0;
    for (Range inactive : use.inactive)
      if (inactive.contains(offset)) {
        times++;
        start = std::max(start, inactive.begin);
      }
    if (times && times >= use.times)
      branches.insert({file, start});
  }

  std::map<const SourceFile *, FileUse> files;
};

void noteInactiveBranches(const Project &project, const InactiveCode &inactive, Target &target) {
  std::set<Position> branches;
  inactive.findNames(namesOf(target), branches);
  for (const Layout *layout : target.definitions) {
    inactive.findWithin(layout->key.definition.file, bodyOf(*layout), branches);
    for (const auto &[index, facts] : project.facts)
      for (const Dependent &dependent : facts.dependents)
        if (dependent.definition == layout->key.definition)
          inactive.findWithin(dependent.file, dependent.range, branches);
  }
  if (!branches.empty())
    target.note("not seen: inactive #if branches that name it, or lie in it or its initialisers: " +
                listPlaces(branches));
}

// The work tree, or else the folder that holds the definitions and the units that use them.
std::set<std::string> findRoots(const Project &project, ArrayRef<Target *> targets) {
  std::set<std::string> roots;
  for (const Target *target : targets)
    for (const Layout *layout : target->definitions) {
      std::string root = llvm::sys::path::parent_path(layout->key.definition.file->path).str();
      std::string workTree = workTreeOf(root);
      for (size_t unit : target->units)
        if (std::string wider = commonDirectory(root, project.units[unit].mainFile);
            llvm::count(wider, '/') > 1)
          root = wider;
      roots.insert(workTree.empty() ? root : workTree);
    }
  return roots;
}

bool isSourceName(StringRef path) {
  return llvm::is_contained({".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx",
                             ".inc", ".inl", ".ipp", ".tcc", ".def", ".m", ".mm", ".cu", ".y",
                             ".l"},
                            llvm::sys::path::extension(path).lower());
}

// Says whether the search was complete.
bool findSources(const std::string &root, std::set<std::string> &paths) {
  std::error_code error;
  size_t entries = 0;
  for (fs::recursive_directory_iterator entry(root, error, /*follow_symlinks=*/false), end;
       entry != end; entry.increment(error)) {
    if (++entries > MaxSearchedEntries)
      return false;
    if (error || llvm::sys::path::filename(entry->path()).starts_with("."))
      entry.no_push();
    else if (isSourceName(entry->path()) && entry->type() != fs::file_type::symlink_file)
      paths.insert(entry->path());
  }
  return true;
}

void noteUncompiledFiles(Project &project, ArrayRef<Target *> targets) {
  std::set<std::string> paths;
  for (const std::string &root : findRoots(project, targets))
    if (!findSources(root, paths))
      targets.front()->note("not seen: " + root + " is too large to search for other uses");
  for (const std::string &path : project.knownPaths())
    paths.erase(path);
  for (Target *target : targets) {
    std::set<std::string> names = namesOf(*target);
    std::set<Position> firstUses;
    for (const std::string &path : paths)
      if (const SourceFile *file = project.files.load(path))
        if (std::vector<unsigned> uses = findUses(*file, names); !uses.empty())
          firstUses.insert({file, uses.front()});
    if (!firstUses.empty())
      target->note("not seen: files that name it but were not compiled (-p adds a build's): " +
                   listPlaces(firstUses));
  }
}

} // namespace

void noteBlindSpots(Project &project, ArrayRef<Target *> targets) {
  InactiveCode inactive(project);
  noteUncompiledFiles(project, targets);
  for (Target *target : targets) {
    noteInactiveBranches(project, inactive, *target);
    for (const Layout *layout : target->definitions)
      if (layout->isInHeader)
        target->note(
            "if " + displayPath(layout->key.definition.file->path) +
            " is an installed header, this changes an ABI: all that includes it must be rebuilt");
  }
}

} // namespace cachefrag
