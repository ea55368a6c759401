// What initialisers give to fields.
#ifndef CF_APPLY_PARSE_EXPRESSIONS_H
#define CF_APPLY_PARSE_EXPRESSIONS_H

#include <cstdint>
#include <map>
#include <vector>

namespace clang {
class ASTContext;
class Expr;
class FieldDecl;
class Stmt;
} // namespace clang

namespace cachefrag {

struct Part {
  const clang::Expr *value;
  const clang::FieldDecl *field; // null for a base or an element
  uint64_t index;                // among the bases or elements
};

// What a list in its semantic form, braced or parenthesised, gives to each part of its object.
std::vector<Part> partsOf(const clang::Expr *list);

class ValueHasher {
public:
  explicit ValueHasher(const clang::ASTContext &context) : context(context) {}

  // Equal for two spellings that give each field the same expression, and 0 where all are zero.
  uint64_t hash(const clang::Stmt *value);

private:
  uint64_t hashList(const clang::Expr *list);

  const clang::ASTContext &context;
  std::map<const clang::Expr *, uint64_t> lists;
};

} // namespace cachefrag

#endif
