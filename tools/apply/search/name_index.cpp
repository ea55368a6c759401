#include "search/name_index.h"

#include "search/positional_lists.h"
#include "text/directives.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/Support/Path.h"

#include <deque>

namespace cachefrag {
namespace {

bool isWordByte(char byte) {
  return !clang::isASCII(byte) || clang::isAsciiIdentifierContinue(byte, /*AllowDollar=*/true);
}

// Of the macro in whose definition the word stands.
bool isParameter(const SourceFile &file, const Token *word) {
  const Token *start = startOfDirective(word);
  if (definedName(file, *start).empty())
    return false;
  const Token *name = file.nextCode(file.nextCode(start));
  const Token *open = name + 1;
  if (!open->is("(") || open->begin != name->end)
    return false;
  for (const Token *token = open; token->inDirective && !token->is(")"); token++)
    if (token->is(word->text))
      return word != name;
  return false;
}

// Not in a comment, a string or the name of an included file, and no macro's parameter.
bool isCode(Position position) {
  const SourceFile &file = *position.file;
  const Token *token = file.tokenAt(position.offset);
  return token->kind == Token::Word &&
         (!token->inDirective || (directiveName(file, *startOfDirective(token)) != "include" &&
                                  !isParameter(file, token)));
}

// What a main file declares reaches another file only if that includes the main file.
bool canSee(const SourceFile &file, const SourceFile &declaring) {
  return &file == &declaring || !isMainFileName(declaring.path) ||
         StringRef(file.text).contains(llvm::sys::path::filename(declaring.path));
}

} // namespace

NameIndex::NameIndex(std::vector<const SourceFile *> files, const std::set<std::string> &names)
    : files(std::move(files)) {
  llvm::StringMap<std::vector<Use>> round;
  for (const std::string &name : names)
    round[name];
  while (!round.empty()) {
    for (const SourceFile *file : this->files)
      readUses(*file, round, /*areTypes=*/true);
    llvm::StringMap<std::vector<Use>> next;
    for (const auto &entry : round)
      for (const Use &use : typeUses[entry.getKey()] = entry.getValue())
        for (const auto &[name, relation] : use.declared)
          if (relation == Relation::Object)
            objectUses[name];
          else if (!typeUses.count(name) && !round.count(name))
            next[name];
    round = std::move(next);
  }
  for (const SourceFile *file : this->files)
    if (llvm::sys::path::extension(file->path) != ".c")
      readUses(*file, objectUses, /*areTypes=*/false);
}

// A file is cut into tokens only if it has one of the words.
void NameIndex::readUses(const SourceFile &file, llvm::StringMap<std::vector<Use>> &wanted,
                         bool areTypes) {
  for (StringRef rest = StringRef(file.text).drop_until(isWordByte); !rest.empty();) {
    StringRef word = rest.take_while(isWordByte);
    Position position = {&file, static_cast<unsigned>(word.data() - file.text.data())};
    rest = rest.drop_front(word.size()).drop_until(isWordByte);
    auto uses = wanted.find(word);
    if (uses == wanted.end() || !isCode(position))
      continue;
    if (areTypes)
      uses->second.push_back({position, findDeclaredNames(position)});
    else if (!findPositionalLists(position, Relation::Object).empty())
      uses->second.push_back({position, {}});
  }
}

std::vector<Mention> NameIndex::findMentions(const std::set<std::string> &names,
                                             ArrayRef<const SourceFile *> definitions,
                                             bool isAggregate) const {
  using Visible = std::tuple<StringRef, Relation, const SourceFile *>;
  std::set<Visible> known;
  std::deque<Visible> pending;
  auto add = [&](StringRef name, Relation relation, const SourceFile *declaring) {
    bool isEverywhere = !isMainFileName(declaring->path);
    if ((isAggregate || relation == Relation::Alias) &&
        known.emplace(name, relation, isEverywhere ? nullptr : declaring).second)
      pending.emplace_back(name, relation, declaring);
  };
  for (const std::string &name : names)
    for (const SourceFile *definition : definitions)
      add(name, Relation::Alias, definition);
  std::vector<Mention> mentions;
  for (; !pending.empty(); pending.pop_front()) {
    auto [name, relation, declaring] = pending.front();
    const auto &index = relation == Relation::Object ? objectUses : typeUses;
    std::map<const SourceFile *, bool> sees;
    for (const Use &use : index.find(name)->second) {
      auto [answer, isNew] = sees.try_emplace(use.position.file);
      if (isNew)
        answer->second = canSee(*use.position.file, *declaring);
      if (!answer->second)
        continue;
      mentions.push_back({use.position, relation});
      for (const DeclaredName &declared : use.declared)
        add(declared.name, std::max(relation, declared.relation), use.position.file);
    }
  }
  return mentions;
}

} // namespace cachefrag
