#include "storage/allocators.h"

#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

constexpr unsigned MaxWrapperDepth = 8;

// Each place where the name stands in code.
std::vector<Position> findName(Project &project, StringRef name) {
  std::vector<Position> found;
  for (const SourceFile *file : builtFiles(project))
    for (unsigned offset : findCodeWord(*file, name))
      found.push_back({file, offset});
  return found;
}

// The token after `name(...)`, or null.
const Token *afterParameters(Position name) {
  const SourceFile &file = *name.file;
  const Token *open = file.nextCode(file.tokenAt(name.offset));
  return open->is("(") && !open->inDirective ? file.nextCode(closingBracket(file, open)) : nullptr;
}

// An old-style definition goes on with its parameters' types.
void parseDefinitions(Project &project, StringRef function) {
  Project::Units units;
  for (Position name : findName(project, function))
    if (const Token *next = afterParameters(name);
        next && (next->is("{") || next->kind == Token::Word))
      if (Project::Units readers = project.unitsReading(name.file); !readers.empty())
        units.insert(*readers.begin());
  project.parse(units);
}

Allocator resolve(Project &project, size_t caller, const Callee &callee, unsigned depth) {
  const std::string &name = callee.name;
  if (callee.linkage == Callee::Library) {
    if (name == "malloc" || name == "calloc")
      return {Allocator::Allocates, name == "calloc", ""};
    if (name == "free")
      return {Allocator::Releases, false, ""};
    return {Allocator::Other, false, "it is allocated by " + name};
  }
  bool isLocal = callee.linkage == Callee::Local;
  if (!isLocal)
    parseDefinitions(project, name);
  std::vector<std::pair<size_t, Wrapper>> definitions;
  for (const auto &[unit, facts] : project.facts)
    if (facts.uses && (!isLocal || unit == caller))
      if (auto found = facts.uses->wrappers.find(name);
          found != facts.uses->wrappers.end() && found->second.isLocal == isLocal)
        definitions.emplace_back(unit, found->second);
  Allocator result = {Allocator::Other, false, name + " is no plain wrapper of malloc or free"};
  for (const auto &[unit, wrapper] : definitions) {
    if (!wrapper.inner || depth == MaxWrapperDepth)
      return {Allocator::Other, false,
              name + " at " + wrapper.place.describe() + " does more than call malloc or free"};
    Allocator inner = resolve(project, unit, *wrapper.inner, depth + 1);
    if (inner.role == Allocator::Other)
      return inner;
    result = {inner.role, result.clears || wrapper.clears || inner.clears, ""};
  }
  return result;
}

// Functions go by their names alone, and each is asked once.
bool mayBeRawMemory(Project &project, const Origin &origin, std::set<std::string> &asked) {
  return origin.isRawMemory || llvm::any_of(origin.functions, [&](const std::string &name) {
           if (!asked.insert(name).second)
             return false;
           parseDefinitions(project, name);
           std::vector<Origin> results;
           for (const auto &[unit, facts] : project.facts)
             if (facts.uses && facts.uses->results.count(name))
               results.push_back(facts.uses->results.at(name));
           return llvm::any_of(results, [&](const Origin &result) {
             return mayBeRawMemory(project, result, asked);
           });
         });
}

bool isInsideBraces(Position position) {
  int depth = 0;
  for (const Token &token : position.file->tokens({0, position.offset}))
    depth += token.inDirective ? 0 : token.nesting();
  return depth > 0;
}

} // namespace

Allocator findAllocator(Project &project, size_t unit, const Callee &callee) {
  return resolve(project, unit, callee, 0);
}

std::optional<Place> findRawMemory(Project &project, const Uses &uses) {
  std::set<std::string> asked;
  for (const auto &[place, origin] : uses.conversions)
    if (mayBeRawMemory(project, origin, asked))
      return place;
  return std::nullopt;
}

std::optional<Place> findCall(Project &project, std::initializer_list<StringRef> functions) {
  for (StringRef function : functions)
    for (Position name : findName(project, function))
      if (name.file->nextCode(name.file->tokenAt(name.offset))->is("("))
        return name.place();
  return std::nullopt;
}

std::optional<Place> findOwnDefinition(Project &project,
                                       std::initializer_list<StringRef> functions) {
  for (StringRef function : functions)
    for (Position name : findName(project, function)) {
      const SourceFile &file = *name.file;
      const Token *start = file.tokenAt(name.offset);
      bool isOperator = file.previousCode(start)->is("operator");
      start = isOperator ? file.previousCode(start) : start;
      const Token *next = afterParameters(name);
      if (next && (next->is("{") || (isOperator && next->isOneOf({"noexcept", "throw"}))) &&
          !file.previousCode(start)->is("::") && !isInsideBraces(name) &&
          !(isOperator && file.slice({name.offset, next->begin}).contains(',')))
        return name.place();
    }
  return std::nullopt;
}

std::vector<const SourceFile *> builtFiles(Project &project) {
  std::vector<const SourceFile *> files;
  for (const std::string &path : project.builtPaths())
    if (const SourceFile *file = project.files.load(path))
      files.push_back(file);
  return files;
}

} // namespace cachefrag
