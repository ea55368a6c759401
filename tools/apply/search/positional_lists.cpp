#include "search/positional_lists.h"

#include "text/directives.h"

#include "llvm/ADT/StringExtras.h"

namespace cachefrag {
namespace {

// What a list's own elements are, if the struct is not what it initialises directly.
struct ListShape {
  bool isOfRows = false;    // an array's: a braced element's position says nothing of fields
  bool looksInside = false; // a holder's: a designated list may be the struct's
};

bool isList(const SourceFile &file, const Token *brace) {
  return brace->is("{") && std::none_of(brace, closingBracket(file, brace),
                                        [](const Token &token) { return token.is(";"); });
}

bool isPositional(const SourceFile &file, const Token *brace, ListShape shape);

// `token` starts an element, and `end` follows the last.
bool hasPositionalElement(const SourceFile &file, const Token *token, const Token *end,
                          ListShape shape, bool skipsCalls) {
  bool startsElement = true;
  bool isIndexed = false;
  for (bool inMacro = token->inDirective && end->inDirective; token < end;
       token = file.nextCode(token)) {
    if ((token->inDirective && !inMacro) || token->kind == Token::Comment)
      continue;
    if (std::exchange(startsElement, token->is(",")) && !token->is(",")) {
      isIndexed = token->is("[") || token->is("{");
      bool isCall = token->kind == Token::Word && file.nextCode(token)->isOneOf({"(", "{"});
      if (!token->isOneOf({".", "["}) && !(shape.isOfRows && token->is("{")) &&
          !(skipsCalls && isCall))
        return true;
    }
    if (token->is("{") && (isIndexed || shape.looksInside) &&
        isPositional(file, token, {false, shape.looksInside}))
      return true;
    if (token->nesting() > 0)
      token = closingBracket(file, token);
  }
  return false;
}

bool isPositional(const SourceFile &file, const Token *brace, ListShape shape) {
  const Token *first = file.nextCode(brace);
  return isList(file, brace) && !(first->is("0") && file.nextCode(first)->is("}")) &&
         hasPositionalElement(file, first, closingBracket(file, brace), shape, false);
}

// Bare lists after the name of a variable or a function, in the same statement.
std::vector<const Token *> findBareLists(const SourceFile &file, const Token *name) {
  const Token *before = file.previousCode(name);
  if (before->kind == Token::Word && !before->isOneOf({"return", "else"}))
    return {};
  // As among a constructor's member initialisers.
  if (const Token *brace = file.nextCode(name);
      before->isOneOf({":", ","}) && opensPositionalList(file, brace))
    return {brace};
  int depth = 0;
  for (const Token *token = name; depth >= 0 && !token->empty() && !token->is(";");
       token = file.nextCode(token)) {
    if (token->is("{"))
      return file.previousCode(token)->isOneOf({"(", ",", "="}) && opensPositionalList(file, token)
                 ? std::vector{token}
                 : std::vector<const Token *>();
    depth += token->nesting();
  }
  return {};
}

class DeclaratorScanner {
public:
  DeclaratorScanner(Position name, Relation relation)
      : file(*name.file), name(file.tokenAt(name.offset)),
        shape{false, relation == Relation::Holder} {}

  std::vector<const Token *> scan() {
    const Token *token = file.nextCode(name);
    if (token->is("::"))
      return {};
    while (token && !token->empty() &&
           (!name->inDirective || (token->inDirective && !token->startsDirective)))
      token = step(token);
    return lists;
  }

private:
  // Returns the next token to read, or null at the end of the declaration.
  const Token *step(const Token *token) {
    const Token *after = file.nextCode(token->nesting() > 0 ? closingBracket(file, token) : token);
    if (token->is("{")) {
      if (isFunction)
        addReturns(token);
      else if (!isPointer && isPositional(file, token, shape))
        lists.push_back(token);
      return isFunction ? nullptr : after;
    }
    if (token->is("="))
      return skipValue(after);
    if (token->is(")"))
      return after->is("{") && isBareType ? after : nullptr;
    isBareType &= token->isOneOf({"[", "const"});
    isFunction = token->is("(") || (isFunction && !token->is(","));
    isPointer = token->is("*") || (isPointer && !token->isOneOf({",", ">", ">>"}));
    shape.isOfRows |= token->isOneOf({"[", ">", ">>"});
    shape.looksInside |= token->isOneOf({">", ">>"});
    bool goesOn = token->kind == Token::Word || token->inDirective ||
                  llvm::isDigit(token->text.front()) ||
                  token->isOneOf({"(", "[", ",", "*", "&", "::", ">", ">>"});
    return goesOn ? after : nullptr;
  }

  const Token *skipValue(const Token *token) {
    isFunction = false;
    if (token->is("{"))
      return token;
    if (token->kind == Token::Word && !isPointer)
      lists.push_back(token);
    for (; !token->empty() && !token->isOneOf({",", ";"}) && token->nesting() >= 0;
         token = file.nextCode(token))
      if (token->nesting() > 0)
        token = closingBracket(file, token);
    return token->is(",") ? token : nullptr;
  }

  void addReturns(const Token *body) {
    for (const Token *token = body, *end = closingBracket(file, body); !isPointer && token < end;
         token++)
      if (token->is("return") && isPositional(file, file.nextCode(token), shape))
        lists.push_back(file.nextCode(token));
  }

  const SourceFile &file;
  const Token *name;
  ListShape shape;
  bool isPointer = false, isFunction = false;
  bool isBareType = true; // so far, as in a compound literal
  std::vector<const Token *> lists;
};

} // namespace

bool opensPositionalList(const SourceFile &file, const Token *brace) {
  return isPositional(file, brace, {});
}

std::vector<const Token *> findPositionalValues(const SourceFile &file, Range range) {
  ArrayRef<Token> tokens = file.tokens(range);
  std::vector<const Token *> found;
  for (const Token *token = tokens.begin(); token < tokens.end(); token++) {
    if (token->inDirective || token->kind == Token::Comment)
      continue;
    const Token *first = token;
    for (; token < tokens.end() && !token->is(","); token++)
      if (token->nesting() > 0)
        token = closingBracket(file, token);
    token = std::min(token, tokens.end() - 1);
    if (hasPositionalElement(file, first, token + 1, {true, true}, true))
      found.push_back(first);
  }
  return found;
}

std::vector<const Token *> findPositionalLists(Position name, Relation relation) {
  if (relation == Relation::Object)
    return findBareLists(*name.file, name.file->tokenAt(name.offset));
  return DeclaratorScanner(name, relation).scan();
}

} // namespace cachefrag
