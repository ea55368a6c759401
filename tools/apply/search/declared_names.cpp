#include "search/declared_names.h"

#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

class DeclarationReader {
public:
  explicit DeclarationReader(Position typeName)
      : file(*typeName.file), type(file.tokenAt(typeName.offset)) {}

  std::vector<DeclaredName> read() {
    const Token *after = file.nextCode(type);
    while (after->isOneOf({"const", "volatile"}))
      after = file.nextCode(after);
    if (after->is("::"))
      return {};
    bool isPointer = after->is("*");
    if (type->inDirective) {
      if (StringRef macro = definedName(file, *startOfDirective(type));
          !isPointer && !macro.empty())
        names.push_back({macro, Relation::Holder});
      return names;
    }
    const Token *start = startOfStatement(type);
    const Token *opener = enclosingBracket(type);
    if (opener->is("(")) {
      addWord(previous(opener), Relation::Object);
    } else if (const Token *keyword = find(start, type, {"using"}); keyword != type) {
      if (!isPointer && next(next(keyword))->is("="))
        addWord(next(keyword), after->is(";") ? Relation::Alias : Relation::Holder);
    } else if (const Token *colon = find(start, type, {":"});
               colon != type && isRecordHead(start, colon)) {
      addHolder(find(type, &file.tokens().back(), {"{", ";"}));
    } else if (find(start, type, {"=", "return"}) == type) {
      bool isTypedef = find(start, type, {"typedef"}) != type;
      bool hasValue = addDeclarators(after, isTypedef ? Relation::Alias : Relation::Object);
      if (hasValue && !isTypedef)
        addHolder(opener);
    }
    return names;
  }

private:
  // Directives are passed over, so the code of every branch is read as one.
  const Token *next(const Token *token) const {
    do
      token = file.nextCode(token);
    while (token->inDirective);
    return token;
  }

  // The empty token stands for the start of the file too.
  const Token *previous(const Token *token) const {
    do
      token = file.previousCode(token);
    while (token->inDirective);
    return token;
  }

  // The first of the spellings in a stretch of tokens, or else its end.
  static const Token *find(const Token *begin, const Token *end,
                           std::initializer_list<StringRef> spellings) {
    return std::find_if(begin, end, [&](const Token &token) {
      return !token.inDirective && token.isOneOf(spellings);
    });
  }

  const Token *startOfStatement(const Token *token) const {
    while (!previous(token)->empty() && !previous(token)->isOneOf({";", "{", "}"}))
      token = previous(token);
    return token;
  }

  const Token *enclosingBracket(const Token *token) const {
    for (int depth = 0; depth <= 0 && !token->empty(); depth += token->nesting())
      token = previous(token);
    return token;
  }

  bool isRecordHead(const Token *start, const Token *end) const {
    const Token *keyword = find(start, end, {"struct", "union", "class"});
    return keyword != end && find(keyword, end, {"="}) == end && !previous(end)->is(")");
  }

  void addWord(const Token *token, Relation relation) {
    if (token->kind == Token::Word && !token->isOneOf({"sizeof", "const", "final", "struct",
                                                       "union", "class", "if", "for", "while"}))
      names.push_back({token->text, relation});
  }

  // Up to the semicolon. Says whether one of them is neither a pointer nor a function.
  bool addDeclarators(const Token *token, Relation relation) {
    bool hasValue = false;
    bool isPointer = false;
    bool isWrapped = false; // as in `std::vector<T> all`
    for (const Token *last = token; !token->empty(); last = token, token = next(token)) {
      isPointer |= token->is("*");
      isWrapped |= token->isOneOf({">", ">>"});
      if (last != token && last->kind == Token::Word &&
          token->isOneOf({";", ",", "=", "[", "(", "{"}) &&
          (!isPointer || relation == Relation::Object)) {
        addWord(last,
                std::max(relation, isWrapped || token->is("[") ? Relation::Holder : relation));
        hasValue |= !isPointer && !token->is("(");
      }
      if (token->isOneOf({";", "=", "(", ")", "}"}) || (token->is("{") && last != token))
        break;
      isPointer &= !token->is(",");
      if (token->nesting() > 0)
        token = closingBracket(file, token);
    }
    return hasValue;
  }

  // The struct that a brace opens, unless a constructor or a private part makes it no aggregate.
  void addHolder(const Token *brace) {
    const Token *start = startOfStatement(brace);
    if (!brace->is("{") || !isRecordHead(start, brace))
      return;
    const Token *end = closingBracket(file, brace);
    const Token *tag =
        previous(find(find(start, brace, {"struct", "union", "class"}), brace, {":"}));
    tag = tag->is("final") ? previous(tag) : tag;
    bool isUnnamed = tag->isOneOf({"struct", "union", "class"});
    if (find(brace, end, {"private", "protected", "virtual"}) != end ||
        (!isUnnamed && std::any_of(brace, end, [&](const Token &token) {
          return token.is(tag->text) && next(&token)->is("(") && !next(next(&token))->is("*") &&
                 previous(&token)->isOneOf({";", "{", "}", ":", "explicit"}) &&
                 !next(closingBracket(file, next(&token)))->is("=");
        })))
      return;
    addWord(tag, Relation::Holder);
    bool isTypedef = find(start, brace, {"typedef"}) != brace;
    bool hasValue = addDeclarators(next(end), isTypedef ? Relation::Holder : Relation::Object);
    if (!isTypedef && (hasValue || isUnnamed))
      addHolder(enclosingBracket(start));
  }

  const SourceFile &file;
  const Token *type;
  std::vector<DeclaredName> names;
};

} // namespace

std::vector<DeclaredName> findDeclaredNames(Position typeName) {
  return DeclarationReader(typeName).read();
}

} // namespace cachefrag
