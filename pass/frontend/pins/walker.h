// Visits the user's code in a unit: every record, function and statement outside system headers,
// with templates as they were instantiated.
#ifndef CF_PASS_FRONTEND_PINS_WALKER_H
#define CF_PASS_FRONTEND_PINS_WALKER_H

#include "frontend/pins/layout.h"

#include "clang/AST/ExprCXX.h"

namespace cachefrag::old_pins {

// Where a statement stands.
struct Position {
  const clang::Decl *owner;                 // the function, or else the declaration, that holds it
  llvm::ArrayRef<const clang::Stmt *> path; // from the outermost statement to this one

  // The nearest parent of `child`, which is on the path, that is neither parentheses nor, if
  // `skipCasts`, a cast. `child` becomes that parent's own child.
  const clang::Stmt *parent(const clang::Stmt *&child, bool skipCasts) const;
};

// The variable that `parent` initialises with `child`, or the variable or field it assigns it to.
const clang::ValueDecl *assignee(const clang::Stmt *parent, const clang::Stmt *child);

// The variable, field or function that an expression names, behind casts and `*`.
const clang::ValueDecl *namedBy(const clang::Expr *expression);

// Whether the test holds for the statement or any below it.
bool anyWithin(const clang::Stmt *root, llvm::function_ref<bool(const clang::Stmt *)> test);

// Visits the fields to which a braced list gives a value, with their values.
void forEachInitializedField(
    const clang::InitListExpr *list,
    llvm::function_ref<void(const clang::FieldDecl *, const clang::Expr *)> visit);

class Walker {
public:
  explicit Walker(const Layouts &layouts) : layouts(layouts) {}
  virtual ~Walker() = default;

  void walk(const clang::Decl *declaration);

protected:
  virtual void visitDeclaration(const clang::Decl *declaration) = 0;
  // Parents come before their children.
  virtual void visitStatement(const clang::Stmt *statement, const Position &position) = 0;

private:
  void walkInstantiations(const clang::Decl *declaration);
  void walkExpressionsOf(const clang::Decl *declaration);
  void walkArrayBounds(const clang::TypeSourceInfo *type, const clang::Decl *owner);
  void walkStatements(const clang::Stmt *root, const clang::Decl *owner);

  const Layouts &layouts;
  llvm::DenseSet<const clang::Decl *> walked;
};

} // namespace cachefrag::old_pins

#endif
