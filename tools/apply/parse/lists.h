// Reads the initialiser lists that depend on the order of a wanted struct.
#ifndef CF_APPLY_PARSE_LISTS_H
#define CF_APPLY_PARSE_LISTS_H

#include "parse/definitions.h"
#include "parse/expressions.h"

namespace clang {
class CXXConstructorDecl;
class CXXParenListInitExpr;
class InitListExpr;
} // namespace clang

namespace cachefrag {

class ListReader {
public:
  ListReader(const clang::ASTContext &context, Locator &locator, Definitions &definitions,
             UnitFacts &facts)
      : context(context), locator(locator), definitions(definitions), facts(facts),
        hasher(context) {}

  // Takes the semantic form, also of a list whose braces are left out.
  void readBraces(const clang::InitListExpr *list);
  void readParentheses(const clang::CXXParenListInitExpr *list);
  void readConstructor(const clang::CXXConstructorDecl *constructor);
  // A list in a template that has no meaning until the template is instantiated.
  void readUnresolved(clang::QualType type, const clang::InitListExpr *list);

private:
  List startList(List::Kind kind, clang::SourceLocation anchor, clang::SourceLocation start) const;
  ListElement locate(clang::SourceLocation anchor, clang::SourceRange range) const;
  void finish(List list, clang::SourceLocation anchor);
  void noteValue(const clang::Expr *list);
  void noteSpan(const Layout &layout, clang::SourceRange range);

  const clang::ASTContext &context;
  Locator &locator;
  Definitions &definitions;
  UnitFacts &facts;
  ValueHasher hasher;
};

} // namespace cachefrag

#endif
