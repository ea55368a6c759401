// What one function does with its variables, wherever in its body that is.
#ifndef CF_PASS_PINS_ORDER_VARIABLES_H
#define CF_PASS_PINS_ORDER_VARIABLES_H

#include "pins/order/library.h"

namespace cachefrag::pins {

// The variable that the expression is, or the member of `this`. Otherwise null.
const clang::ValueDecl *namedVariable(const clang::Expr *place);

class VariableUses {
public:
  // A function, or a variable with an initialiser.
  explicit VariableUses(const clang::Decl *owner);

  const clang::Decl *const owner;
  // All that is assigned to each pointer, and bound to each reference.
  llvm::DenseMap<const clang::ValueDecl *, llvm::SmallVector<const clang::Expr *, 1>> values;
  // The pointers that it frees: variables, members and other expressions.
  llvm::DenseSet<const void *> freed;
  // The variables whose address may be kept, and the mentions of variables that keep none.
  llvm::SetVector<const clang::VarDecl *> exposed;
  llvm::DenseSet<const clang::Expr *> directUses;

private:
  void visit(const clang::Stmt *statement);
  void visitLibraryCall(const clang::Expr *expression, const Invocation &call);
  void assign(const clang::ValueDecl *variable, const clang::Expr *value);
  void markDirect(const clang::Expr *place, bool mayRedirect = false);
  void markRoot(const clang::Expr *place, bool mayRedirect);
  void markFreed(const clang::Expr *pointer);
};

} // namespace cachefrag::pins

#endif
