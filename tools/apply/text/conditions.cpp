#include "text/conditions.h"

#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

// The tokens after a directive's name, without comments.
std::vector<const Token *> conditionOf(const SourceFile &file, const Token *directive) {
  std::vector<const Token *> tokens;
  for (const Token &token :
       file.tokens({file.nextCode(directive)->end, withDirective(directive).end}))
    if (token.kind != Token::Comment)
      tokens.push_back(&token);
  return tokens;
}

std::string spell(const SourceFile &file, const Token *directive) {
  std::vector<const Token *> condition = conditionOf(file, directive);
  const Token *last = condition.empty() ? file.nextCode(directive) : condition.back();
  return file.slice({directive->begin, last->end}).str();
}

// The opposite of an #if, #ifdef or #ifndef.
std::string spellNegation(const SourceFile &file, const Token *directive) {
  const Token *name = file.nextCode(directive);
  std::string hash = file.slice({directive->begin, name->begin}).str();
  std::string condition =
      StringRef(spell(file, directive)).drop_front(name->end - directive->begin).trim().str();
  if (!name->is("if"))
    return hash + (name->is("ifdef") ? "ifndef " : "ifdef ") + condition;
  bool isOneTerm = llvm::all_of(conditionOf(file, directive), [](const Token *token) {
    return token->kind == Token::Word || token->isOneOf({"(", ")"});
  });
  return hash + "if !" + (isOneTerm ? condition : "(" + condition + ")");
}

// The flag that makes a macro's term true or false, as in `X`, `defined(X)` or `X >= 2`.
std::string flagFor(const SourceFile &file, const Token *macro, bool isTrue) {
  const Token *relation = file.nextCode(macro);
  int64_t number = 0;
  if (!relation->inDirective || !relation->isOneOf({"==", "!=", "<", "<=", ">", ">="}) ||
      file.nextCode(relation)->text.rtrim("uUlL").getAsInteger(0, number))
    return isTrue ? "-D" + macro->text.str() + "=1" : "-U" + macro->text.str();
  if (isTrue != relation->isOneOf({"==", "<=", ">="}))
    number += relation->isOneOf({"<", ">="}) ? -1 : 1;
  return "-D" + macro->text.str() + "=" + std::to_string(number);
}

// Gives every term the value that the whole condition is to have, which suits both && and ||.
void addFlags(const SourceFile &file, const Token *directive, bool isTrue,
              std::vector<std::string> &flags) {
  std::vector<bool> groups = {isTrue != directiveName(file, *directive).ends_with("ndef")};
  bool wanted = groups.back();
  for (const Token *token : conditionOf(file, directive)) {
    if (token->is("!"))
      wanted = !wanted;
    else if (token->is("("))
      groups.push_back(wanted);
    else if (token->is(")") && groups.size() > 1)
      groups.pop_back();
    else if (token->isOneOf({"&&", "||"}))
      wanted = groups.back();
    // Names that start with two underscores describe the compiler and the target.
    else if (token->kind == Token::Word && !token->is("defined") && !token->text.starts_with("__"))
      flags.push_back(flagFor(file, token, wanted));
  }
}

} // namespace

Range IfBlock::branch(size_t index) const {
  return {withDirective(directives[index]).end, directives[index + 1]->begin};
}

Range IfBlock::whole() const {
  return {directives.front()->begin, withDirective(directives.back()).end};
}

bool IfBlock::hasElse() const {
  return directiveName(*file, *directives[branchCount() - 1]) == "else";
}

// An #elif keeps the conditions before it, which may be what makes its own one valid.
std::vector<std::string> Branch::guard() const {
  if (index == 1 && directiveName(*block.file, *block.directives[1]) == "else")
    return {spellNegation(*block.file, block.directives.front())};
  std::vector<std::string> lines;
  for (const Token *directive : ArrayRef(block.directives).take_front(index + 1))
    lines.push_back(spell(*block.file, directive));
  return lines;
}

bool Branch::isNeverTaken() const {
  std::string words;
  for (const Token &token : block.file->tokens(withDirective(block.directives[index])))
    words += token.kind == Token::Comment ? "" : token.text;
  return words == "#if0";
}

std::vector<std::string> Branch::flags() const {
  std::vector<std::string> result;
  for (size_t earlier = 0; earlier <= index && earlier < block.branchCount(); earlier++)
    addFlags(*block.file, block.directives[earlier], earlier == index, result);
  return result;
}

std::vector<IfBlock> findIfBlocks(const SourceFile &file, Range range) {
  std::vector<IfBlock> blocks;
  std::vector<size_t> open;
  for (const Token &token : file.tokens(range)) {
    StringRef name = token.startsDirective ? directiveName(file, token) : "";
    if (name.starts_with("if")) {
      open.push_back(blocks.size());
      blocks.push_back({&file, {&token}});
    } else if (!open.empty() && (name.starts_with("el") || name == "endif")) {
      blocks[open.back()].directives.push_back(&token);
      if (name == "endif")
        open.pop_back();
    }
  }
  for (size_t unclosed : llvm::reverse(open))
    blocks.erase(blocks.begin() + static_cast<ptrdiff_t>(unclosed));
  return blocks;
}

std::vector<Branch> branchesAround(Position position) {
  std::vector<Branch> branches;
  for (const IfBlock &block : findIfBlocks(*position.file, {0, NoOffset}))
    for (size_t index = 0; index < block.branchCount(); index++)
      if (block.branch(index).contains(position.offset))
        branches.push_back({block, index});
  return branches;
}

bool hasCode(const SourceFile &file, Range range) {
  return llvm::any_of(file.tokens(range), [](const Token &token) {
    return token.kind != Token::Comment && !token.inDirective;
  });
}

} // namespace cachefrag
