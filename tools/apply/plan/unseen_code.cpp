#include "plan/unseen_code.h"

#include "fields/statements.h"
#include "text/directives.h"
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

// Whether a brace opens a list whose first value has no designator.
bool opensListByPosition(const SourceFile &file, const Token *brace) {
  if (!brace->is("{"))
    return false;
  const Token *first = file.nextCode(brace);
  if (first->isOneOf({".", "}"}) || (first->is("0") && file.nextCode(first)->is("}")))
    return false;
  int depth = 1;
  for (const Token *token = first; depth > 0; token = file.nextCode(token)) {
    if (token->is(";") || token->empty())
      return false;
    depth += token->nesting();
  }
  return true;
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

  std::set<Position> findNames(const std::set<std::string> &names) const {
    std::set<Position> found;
    for (const auto &[file, use] : files)
      if (!use.inactive.empty())
        for (unsigned offset : findUses(*file, names))
          if (branchOf({file, offset}))
            found.insert({file, offset});
    return found;
  }

  void findWithin(const SourceFile *file, Range range, std::set<Position> &branches) const {
    for (const Token &token : tokensAmongBranches(file, range))
      if (token.kind != Token::Comment && !token.inDirective)
        if (std::optional<Position> branch = branchOf({file, token.begin}))
          branches.insert(*branch);
  }

  // The lists by position, such as rows of a table, in the inactive branches inside a range.
  void findLists(const SourceFile *file, Range range, std::set<Position> &lists) const {
    for (const Token &token : tokensAmongBranches(file, range))
      if (opensListByPosition(*file, &token) && branchOf({file, token.begin}))
        lists.insert({file, file->lineStart(token.begin)});
  }

  // The start of the branch that holds the position, if no unit compiled that.
  std::optional<Position> branchOf(Position position) const {
    const FileUse &use = files.at(position.file);
    unsigned times = 0;
    unsigned start = 0;
    for (Range inactive : use.inactive)
      if (inactive.contains(position.offset)) {
        times++;
        start = std::max(start, inactive.begin);
      }
    if (!times || times < use.times)
      return std::nullopt;
    return Position{position.file, start};
  }

private:
  // None unless an inactive branch starts in the range.
  ArrayRef<Token> tokensAmongBranches(const SourceFile *file, Range range) const {
    auto known = files.find(file);
    auto startsInside = [&](Range inactive) { return range.contains(inactive.begin); };
    if (known == files.end() || llvm::none_of(known->second.inactive, startsInside))
      return {};
    return file->tokens(range);
  }

  std::map<const SourceFile *, FileUse> files;
};

std::vector<const InitialiserSpan *> initialiserSpansOf(const Project &project,
                                                        const Target &target) {
  std::vector<const InitialiserSpan *> found;
  for (const Layout *layout : target.definitions)
    for (const auto &[index, facts] : project.facts)
      for (const InitialiserSpan &span : facts.initialiserSpans)
        if (span.definition == layout->key.definition)
          found.push_back(&span);
  return found;
}

void noteInactiveBranches(const Project &project, const InactiveCode &inactive,
                          const std::set<Position> &inactiveUses, Target &target) {
  std::set<Position> branches;
  for (Position use : inactiveUses)
    branches.insert(inactive.branchOf(use).value_or(use));
  for (const Layout *layout : target.definitions)
    inactive.findWithin(layout->key.definition.file, bodyOf(*layout), branches);
  for (const InitialiserSpan *span : initialiserSpansOf(project, target))
    inactive.findWithin(span->file, span->range, branches);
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
  static const std::set<std::string> extensions = {
      ".c",   ".h",   ".cc",  ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".inc",
      ".inl", ".ipp", ".tcc", ".def", ".m",   ".mm",  ".cu", ".y",   ".l"};
  return extensions.count(llvm::sys::path::extension(path).lower());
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

std::vector<const SourceFile *> findUncompiledFiles(Project &project, ArrayRef<Target *> targets) {
  std::set<std::string> paths;
  for (const std::string &root : findRoots(project, targets))
    if (!findSources(root, paths))
      targets.front()->note("not seen: " + root + " is too large to search for other uses");
  for (const std::string &path : project.knownPaths())
    paths.erase(path);
  std::vector<const SourceFile *> files;
  for (const std::string &path : paths)
    if (const SourceFile *file = project.files.load(path))
      files.push_back(file);
  return files;
}

// A struct that a main file defines reaches another file only if that includes the main file.
bool couldSee(const SourceFile &file, const Target &target) {
  return llvm::any_of(target.definitions, [&](const Layout *layout) {
    return layout->isInHeader || StringRef(file.text).contains(
                                     llvm::sys::path::filename(layout->key.definition.file->path));
  });
}

// Whether a type's name is followed as in `T{1}`, `(T){1}`, `T x{1}` or `T x[2] = {1}`.
bool seemsInitialised(Position name) {
  const SourceFile &file = *name.file;
  const Token *next = file.nextCode(file.tokenAt(name.offset));
  while (next->kind == Token::Word || next->isOneOf({")", "[", "]", "="}) ||
         (file.previousCode(next)->is("[") && !next->empty()))
    next = file.nextCode(next);
  return opensListByPosition(file, next);
}

// Macros such as BUFFER_INIT beside `struct buffer`, that hold a list which no parsed unit uses.
void findUnusedMacros(const Project &project, const Target &target, const SourceFile &file,
                      std::set<Position> &found) {
  std::set<std::string> names = namesOf(target);
  for (const Token &directive : file.tokens()) {
    StringRef macro = definedName(file, directive);
    if (llvm::none_of(names, [&](StringRef name) { return macro.contains_insensitive(name); }))
      continue;
    ArrayRef<Token> tokens = file.tokens(withDirective(&directive));
    if (llvm::any_of(tokens,
                     [&](const Token &token) { return opensListByPosition(file, &token); }) &&
        llvm::none_of(tokens,
                      [&](const Token &token) { return project.isListAt({&file, token.begin}); }))
      found.insert({&file, directive.begin});
  }
}

// Of all that is not seen, these would still compile, and then mean something else.
void noteUnseenInitialisers(const Project &project, const InactiveCode &inactive,
                            const std::set<Position> &unseenUses, Target &target) {
  std::set<Position> found;
  llvm::copy_if(unseenUses, std::inserter(found, found.end()), seemsInitialised);
  for (const InitialiserSpan *span : initialiserSpansOf(project, target))
    inactive.findLists(span->file, span->range, found);
  for (const Layout *layout : target.definitions)
    findUnusedMacros(project, target, *layout->key.definition.file, found);
  if (!found.empty())
    target.note("to edit by hand: code that was not compiled seems to initialise it by position: " +
                listPlaces(found));
}

} // namespace

void noteUnseenCode(Project &project, ArrayRef<Target *> targets) {
  InactiveCode inactive(project);
  std::vector<const SourceFile *> uncompiled = findUncompiledFiles(project, targets);
  for (Target *target : targets) {
    std::set<std::string> names = namesOf(*target);
    std::set<Position> firstUses;
    std::set<Position> unseenUses = inactive.findNames(names);
    noteInactiveBranches(project, inactive, unseenUses, *target);
    for (const SourceFile *file : uncompiled) {
      if (!couldSee(*file, *target))
        continue;
      for (auto [index, offset] : llvm::enumerate(findUses(*file, names))) {
        if (index == 0)
          firstUses.insert({file, offset});
        unseenUses.insert({file, offset});
      }
    }
    if (!firstUses.empty())
      target->note("not seen: files that name it but were not compiled (-p adds a build's): " +
                   listPlaces(firstUses));
    noteUnseenInitialisers(project, inactive, unseenUses, *target);
  }
}

std::string warnOfAbi(ArrayRef<Target *> targets) {
  std::set<std::string> headers;
  for (const Target *target : targets)
    for (const Layout *layout : target->definitions)
      if (layout->isInHeader)
        headers.insert(displayPath(layout->key.definition.file->path));
  if (headers.empty())
    return "";
  return "a new order in an installed header changes an ABI, and all that includes it must be "
         "rebuilt: " +
         llvm::join(headers, ", ");
}

} // namespace cachefrag
