#include "fields/statements.h"

#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

class Cutter {
public:
  Cutter(const Layout &layout, Range range)
      : layout(layout), file(*layout.key.definition.file), body(range) {}

  std::optional<std::vector<Statement>> cut() {
    addDeclarations();
    if (!addDirectives())
      return std::nullopt;
    mergeOverlaps();
    addLeftovers();
    mergeOverlaps();
    return std::move(statements);
  }

private:
  bool isActiveCode(const Token &token) const {
    return token.kind != Token::Comment && !token.inDirective &&
           llvm::none_of(layout.inactive, [&](Range range) {
             return body.contains(range.begin) && range.contains(token.begin);
           });
  }

  // Clang's ranges leave out the semicolon, and attributes before it. A macro may hold it, too.
  unsigned findEnd(const Statement &statement, unsigned limit) const {
    const Declaration &last = *statement.declarations.back();
    const Token *end = file.tokenAt(statement.code.end - 1);
    if (last.kind == Declaration::Label || end->inDirective || end->is(";"))
      return statement.code.end;
    int depth = 0;
    for (const Token &token : file.tokens({statement.code.end, limit})) {
      if (!isActiveCode(token))
        continue;
      if (token.is(";") && depth <= 0)
        return token.end;
      if (last.body != NoOffset)
        break;
      depth += token.nesting();
    }
    return statement.code.end;
  }

  void addDeclarations() {
    for (const Declaration &declaration : layout.declarations)
      if (body.contains(declaration.first))
        statements.push_back(
            {{declaration.first, file.tokenAt(declaration.last)->end}, {&declaration}});
    mergeOverlaps();
    for (size_t index = 0; index < statements.size(); index++)
      statements[index].code.end =
          findEnd(statements[index],
                  index + 1 < statements.size() ? statements[index + 1].code.begin : body.end);
  }

  // Whether an earlier condition tests the macro, or later text uses it, perhaps through others.
  bool isNeeded(const Token &directive) const {
    if (isTested(file, {bodyOf(layout).begin, directive.begin}, definedName(file, directive)))
      return true;
    std::set<StringRef> macros = {definedName(file, directive)};
    StringRef defining;
    for (const Token &token : file.tokens({withDirective(&directive).end, layout.closingBrace})) {
      if (token.startsDirective || !token.inDirective)
        defining = definedName(file, token);
      if (token.kind != Token::Word || !macros.count(token.text))
        continue;
      if (defining.empty())
        return true;
      macros.insert(defining);
    }
    return false;
  }

  bool addDirectives() {
    std::vector<unsigned> open;
    for (const Token &token : file.tokens(body)) {
      if (!token.startsDirective)
        continue;
      StringRef name = directiveName(file, token);
      if (name.starts_with("if")) {
        open.push_back(token.begin);
      } else if (name == "endif" || name.starts_with("el")) {
        if (open.empty())
          return false;
        statements.push_back({{open.back(), withDirective(&token).end}, {}});
        if (name == "endif")
          open.pop_back();
      } else if (name != "define" || isNeeded(token)) {
        statements.push_back({withDirective(&token), {}});
      }
    }
    return open.empty();
  }

  void mergeOverlaps() {
    llvm::sort(statements, [](const Statement &left, const Statement &right) {
      return std::tie(left.code.begin, left.code.end, left.declarations) <
             std::tie(right.code.begin, right.code.end, right.declarations);
    });
    std::vector<Statement> merged;
    for (Statement &statement : statements) {
      if (merged.empty() || merged.back().code.end <= statement.code.begin) {
        merged.push_back(std::move(statement));
        continue;
      }
      merged.back().code.end = std::max(merged.back().code.end, statement.code.end);
      llvm::append_range(merged.back().declarations, statement.declarations);
    }
    statements = std::move(merged);
  }

  // A block such as `#ifdef X / alignas(64) / #endif` belongs to the declaration after it.
  bool endsInMidDeclaration(const Statement &statement) const {
    const Token *last = nullptr;
    for (const Token &token : file.tokens(statement.code))
      if (token.kind != Token::Comment && !token.inDirective)
        last = &token;
    return statement.declarations.empty() && last && !last->isOneOf({";", "}", ":"});
  }

  // Extends the pending code over the gap, and makes a statement of it at each semicolon.
  void scanLeftovers(Range gap, Range &pending, std::vector<Statement> &leftovers) const {
    int depth = 0;
    for (const Token &token : file.tokens(gap)) {
      if (token.kind == Token::Comment || token.inDirective)
        continue;
      pending = {std::min(pending.begin, token.begin), token.end};
      depth += token.nesting();
      if (token.is(";") && depth <= 0)
        leftovers.push_back({std::exchange(pending, {NoOffset, 0}), {}});
    }
  }

  // Code of which Clang kept no trace: attributes and empty macros that open a declaration, and
  // whole statements that declare nothing.
  void addLeftovers() {
    std::vector<Statement> leftovers;
    Range pending = {NoOffset, body.begin};
    for (size_t index = 0; index <= statements.size(); index++) {
      Statement *next = index < statements.size() ? &statements[index] : nullptr;
      unsigned from = index ? statements[index - 1].code.end : body.begin;
      scanLeftovers({from, next ? next->code.begin : body.end}, pending, leftovers);
      if (next && endsInMidDeclaration(*next)) {
        pending = {std::min(pending.begin, next->code.begin), next->code.end};
      } else if (!pending.empty()) {
        if (next && !next->declarations.empty() &&
            next->declarations.front()->kind != Declaration::Label)
          pending.end = next->code.end;
        leftovers.push_back({std::exchange(pending, {NoOffset, 0}), {}});
      }
    }
    llvm::append_range(statements, leftovers);
  }

  const Layout &layout;
  const SourceFile &file;
  Range body;
  std::vector<Statement> statements;
};

} // namespace

std::optional<std::vector<Statement>> cutStatements(const Layout &layout, Range range) {
  return Cutter(layout, range).cut();
}

bool isTested(const SourceFile &file, Range range, StringRef macro) {
  return llvm::any_of(file.tokens(range), [&](const Token &token) {
    return token.startsDirective && directiveName(file, token).contains("if") &&
           llvm::any_of(file.tokens(withDirective(&token)),
                        [&](const Token &word) { return word.is(macro); });
  });
}

const Token *endOfDefinition(const Layout &layout) {
  if (layout.outermostClosingBrace == NoOffset)
    return nullptr;
  const SourceFile &file = *layout.key.definition.file;
  const Token *end = file.tokenAt(layout.outermostClosingBrace);
  for (int depth = 0; !end->is(";") || depth > 0; depth += end->nesting())
    if (end = file.nextCode(end); end->empty())
      return nullptr;
  while (end[1].kind == Token::Comment && !file.lineBreaks({end->end, end[1].begin}))
    end++;
  return end;
}

std::vector<uint32_t> membersIn(const Layout &layout, Range range) {
  std::vector<uint32_t> members;
  for (uint32_t index = 0; index < layout.members.size(); index++)
    if (range.contains(layout.members[index].offset))
      members.push_back(index);
  return members;
}

} // namespace cachefrag
