#include "search/defined_names.h"

#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

// A word after the parameters may be `const`, or the type of an old-style parameter.
bool startsFunction(const SourceFile &file, const Token *name) {
  const Token *open = file.nextCode(name);
  const Token *after = open->is("(") ? file.nextCode(closingBracket(file, open)) : nullptr;
  return after && (after->isOneOf({"{", ":"}) || after->kind == Token::Word);
}

// As in `int count = 0` or `long (*probes[])(void) = {...}`, but not in an assignment.
bool startsVariable(const SourceFile &file, const Token *name) {
  const Token *after = file.nextCode(name);
  while (after->isOneOf({"[", "(", ")"}))
    after = file.nextCode(after->is(")") ? after : closingBracket(file, after));
  const Token *type = file.previousCode(name);
  while (type->isOneOf({"*", "("}))
    type = file.previousCode(type);
  return after->is("=") && !type->isOneOf({"else", "do", "return"}) &&
         (type->kind == Token::Word || type->isOneOf({">", ">>"}));
}

// The names that a file takes from others, and those by which they reach its code.
struct FileNames {
  const SourceFile *file;
  std::set<StringRef> used = {};
  std::set<StringRef> defined = {};
};

// Any word may use a function, as in `atexit(flush)`, unless it is one of the file's own variables.
FileNames readNames(const SourceFile &file) {
  FileNames names = {&file};
  std::set<StringRef> called, variables;
  const Token *bodyEnd = file.tokens().data();
  for (const Token &token : file.tokens()) {
    if (StringRef macro = definedName(file, token); !macro.empty() && !isMainFileName(file.path))
      names.defined.insert(macro);
    if (token.kind != Token::Word)
      continue;
    names.used.insert(token.text);
    bool isFunction = startsFunction(file, &token) && !token.text.starts_with("__");
    bool isVariable = startsVariable(file, &token);
    if (file.nextCode(&token)->is("("))
      called.insert(token.text);
    if (isVariable)
      variables.insert(token.text);
    if (&token < bodyEnd || token.inDirective || !(isFunction || isVariable))
      continue;
    names.defined.insert(token.text);
    for (bodyEnd = &token; !bodyEnd->isOneOf({"{", ";", ""});)
      bodyEnd = file.nextCode(bodyEnd);
    if (bodyEnd->is("{"))
      bodyEnd = closingBracket(file, bodyEnd);
  }
  for (StringRef name : variables)
    if (!called.count(name))
      names.used.erase(name);
  return names;
}

} // namespace

bool seemsToDefineFunction(const SourceFile &file, StringRef name) {
  return llvm::any_of(findCodeWord(file, name),
                      [&](unsigned offset) { return startsFunction(file, file.tokenAt(offset)); });
}

const SourceFile *findOtherMainUsing(ArrayRef<const SourceFile *> tree, const SourceFile &main,
                                     std::set<std::string> functions) {
  std::vector<FileNames> unreached;
  for (const SourceFile *file : tree)
    if (file->text != main.text)
      unreached.push_back(readNames(*file));
  auto usesOne = [&](const FileNames &names) {
    return llvm::any_of(names.used, [&](StringRef name) { return functions.count(name.str()); });
  };
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (FileNames &names : unreached) {
      if (!usesOne(names))
        continue;
      if (isMainFileName(names.file->path) && seemsToDefineFunction(*names.file, "main"))
        return names.file;
      for (StringRef name : names.defined)
        hasGrown |= name != "main" && functions.insert(name.str()).second;
      names.used.clear();
    }
  return nullptr;
}

} // namespace cachefrag
