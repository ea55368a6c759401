#include "uses/macro_calls.h"

#include "text/directives.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {
namespace {

// The items of a macro's list, or none if one has an end that could merge with another token.
std::vector<Range> splitList(const SourceFile &file, const Token *open) {
  std::vector<Range> items;
  const Token *close = closingBracket(file, open);
  const Token *first = file.nextCode(open);
  int depth = 0;
  for (const Token *token = first; token <= close && !token->empty(); token++) {
    if (token->startsDirective)
      return {};
    if (token != close && (depth || !token->is(","))) {
      depth += token->isOneOf({"(", ")"}) ? token->nesting() : 0;
      continue;
    }
    const Token *last = file.previousCode(token);
    if ((first->kind != Token::Word && !first->is("(")) ||
        (last->kind != Token::Word && !last->isOneOf({")", "]"})))
      return {};
    items.push_back({first->begin, last->end});
    first = file.nextCode(token);
  }
  return items;
}

// A new order would rewrite it in the macro's definition, and miss the copy.
bool makesInitialiser(const UseContext &context, SourceLocation use) {
  return hasPart(context.function->getBody(), [&](const Stmt *part) {
    return isa<InitListExpr, CXXParenListInitExpr>(part) &&
           context.ast.getSourceManager().getExpansionLoc(part->getBeginLoc()) == use;
  });
}

bool mayAllocateOrFree(const UseContext &context, const CallExpr *call) {
  if (libraryCallee(call) == "memset")
    return false;
  if (call->getNumArgs() == 1 && isUntypedPointer(call->getArg(0)->getType()))
    return context.pointedTo(call->getArg(0)->IgnoreParenCasts()->getType());
  return isUntypedPointer(call->getType()) && hasPart(call, [&](const Stmt *part) {
           return context.find(pins::measuredRecord(context.ast, part));
         });
}

// Only one call is replaced in the text that is written out.
bool makesOtherCall(const UseContext &context, SourceLocation use, const CallExpr *own) {
  return hasPart(context.function->getBody(), [&](const Stmt *part) {
    const auto *call = dyn_cast<CallExpr>(part);
    return call && call != own &&
           context.ast.getSourceManager().getExpansionLoc(call->getBeginLoc()) == use &&
           mayAllocateOrFree(context, call);
  });
}

// GCC warns of a statement that follows `if (p) free(p);` on the same line.
struct LineBreaks {
  bool hasBareGuard = false;     // an `if` or a loop outside all brackets
  std::set<unsigned> statements; // where each but the first starts, in the definition
  std::string text;              // a line's end, and the next one's indentation

  bool isBefore(unsigned offset) const { return hasBareGuard && statements.count(offset); }
};

LineBreaks findLineBreaks(const SourceFile &home, Range body, const SourceFile &user,
                          unsigned use) {
  LineBreaks breaks;
  breaks.text = (user.newline(use) + user.indentation(use)).str();
  int depth = 0;
  for (const Token &token : home.tokens(body)) {
    depth += token.nesting();
    if (depth)
      continue;
    breaks.hasBareGuard |=
        token.isOneOf({"if", "for"}) || (token.is("while") && !home.previousCode(&token)->is("}"));
    if (token.is(";") && home.nextCode(&token)->begin < body.end)
      breaks.statements.insert(home.nextCode(&token)->begin);
  }
  return breaks;
}

// The same holds for a statement that follows the macro's use.
void endLine(const SourceFile &user, const std::string &lineBreak, WrittenOutMacro &macro) {
  const Token *semicolon = user.tokenAt(macro.use.range.end);
  if (!semicolon->is(";") || semicolon[1].kind == Token::Comment || semicolon[1].empty() ||
      semicolon[1].is("}") || user.lineBreaks({semicolon->begin, semicolon[1].begin}))
    return;
  macro.use.range.end = semicolon[1].begin;
  macro.after.write(";" + lineBreak);
}

// A part of a definition, with copies of the values in place of the parameters.
Text expand(const SourceFile &home, Range part, ArrayRef<Range> parameters, ArrayRef<Range> values,
            const LineBreaks &breaks) {
  Text text;
  unsigned end = part.begin;
  auto writeSpaceBefore = [&](unsigned offset) {
    if (breaks.isBefore(offset))
      text.write(breaks.text);
    else if (end != offset)
      text.write(" ");
  };
  for (const Token &token : home.tokens(part)) {
    if (token.kind == Token::Comment)
      continue;
    writeSpaceBefore(token.begin);
    end = token.end;
    const Range *parameter =
        llvm::find_if(parameters, [&](Range name) { return token.is(home.slice(name)); });
    if (parameter == parameters.end())
      text.write(token.text);
    else
      text.copy(values[parameter - parameters.begin()]);
  }
  writeSpaceBefore(part.end);
  return text;
}

std::optional<WrittenOutMacro> substitute(Span use, Position callee) {
  // Copies, since other threads read the files, and tokens are made on first use.
  SourceFile user(use.file->path, use.file->text);
  SourceFile home(callee.file->path, callee.file->text);
  const Token *called = home.tokenAt(callee.offset);
  const Token *open = home.nextCode(called);
  if (!called->inDirective || !open->is("("))
    return std::nullopt;
  const Token *directive = startOfDirective(called);
  const Token *macro = home.nextCode(home.nextCode(directive));
  if (!macro[1].is("(") || macro[1].begin != macro->end)
    return std::nullopt;
  std::vector<Range> parameters = splitList(home, macro + 1);
  std::vector<Range> values = splitList(user, user.nextCode(user.tokenAt(use.range.begin)));
  if (parameters.empty() || parameters.size() != values.size())
    return std::nullopt;

  Range body = {home.nextCode(closingBracket(home, macro + 1))->begin,
                home.previousCode(home.tokenAt(withDirective(directive).end))->end};
  if (llvm::any_of(parameters, [&](Range name) { return called->is(home.slice(name)); }) ||
      llvm::any_of(home.tokens(body), [&](const Token &token) {
        return token.isOneOf({"#", "##", macro->text}) || token.text.contains('\n');
      }))
    return std::nullopt;
  const Token *close = closingBracket(home, open);
  LineBreaks breaks = findLineBreaks(home, body, user, use.range.begin);
  WrittenOutMacro result = {use,
                            expand(home, {body.begin, called->begin}, parameters, values, breaks),
                            expand(home, {open->end, close->begin}, parameters, values, breaks),
                            expand(home, {close->end, body.end}, parameters, values, breaks)};
  if (breaks.hasBareGuard)
    endLine(user, breaks.text, result);
  return result;
}

} // namespace

std::optional<WrittenOutMacro> writeOutMacro(const UseContext &context, const CallExpr *call) {
  const SourceManager &sources = context.ast.getSourceManager();
  SourceLocation first = call->getBeginLoc();
  SourceLocation last = call->getRParenLoc();
  if (!context.function || !sources.isMacroBodyExpansion(first) ||
      !sources.isMacroBodyExpansion(last))
    return std::nullopt;
  SourceRange use = sources.getImmediateExpansionRange(first).getAsRange();
  if (use != sources.getImmediateExpansionRange(last).getAsRange() || !use.getBegin().isFileID() ||
      !use.getEnd().isFileID() || makesInitialiser(context, use.getBegin()) ||
      makesOtherCall(context, use.getBegin(), call))
    return std::nullopt;
  Span span = context.spanOf(use);
  Position callee = context.locator.spelling(first);
  return span.file && callee.file ? substitute(span, callee) : std::nullopt;
}

} // namespace cachefrag
