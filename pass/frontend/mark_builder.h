// Puts marks into the AST, and takes them out again.
//
// A mark is `__builtin_assume(__cachefrag_mark(run))`. Code generation emits the inner call, while
// constant evaluation skips it, so whatever was a constant stays one.
#ifndef CF_PASS_FRONTEND_MARK_BUILDER_H
#define CF_PASS_FRONTEND_MARK_BUILDER_H

#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseSet.h"

#include <deque>
#include <functional>

namespace clang {
class CXXCtorInitializer;
} // namespace clang

namespace cachefrag {

// Where a node of the syntax tree holds a child, so that the child can be replaced.
using Slot = clang::Stmt **;

inline Slot child(clang::Stmt *parent, unsigned index) {
  return &*std::next(parent->child_begin(), index);
}

class MarkBuilder {
public:
  explicit MarkBuilder(clang::ASTContext &context);

  clang::Expr *mark(uint32_t run, clang::SourceLocation location);

  // A mark that stops constant folding.
  clang::Expr *opaqueMark(uint32_t run, clang::SourceLocation location);

  // These return the slot that holds the original expression afterwards.
  Slot insertBefore(Slot expression, clang::Expr *mark);
  // The expression is an object, or points to one. The mark follows it, in case it does not return.
  Slot insertAfter(Slot object, clang::Expr *mark);

  // These pass an expression's value to one of the marks of an allocation; see handoff.h.
  void markFactor(Slot integer, uint32_t site);
  void markAllocation(Slot pointer, uint32_t site, uint64_t constantFactor, unsigned factorCount);

  void insertAtStart(clang::FunctionDecl *function, llvm::ArrayRef<clang::Stmt *> marks);
  void insertAtDeclaration(clang::VarDecl *variable, uint32_t run);
  void replaceInitializer(clang::CXXCtorInitializer *&initializer, clang::Expr *value);

  // For a node whose parent offers no slot. Replacing the node there changes nothing.
  Slot detachedSlot(clang::Stmt *node) { return &detachedSlots.emplace_back(node); }

  // False if the node has been claimed since the last undo, or belongs to a mark. Templates'
  // instances and default arguments share nodes, which must be marked once.
  bool claim(const clang::Stmt *node) { return claimed.insert(node).second; }

  void undo();

private:
  clang::Expr *call(clang::FunctionDecl *callee, llvm::ArrayRef<clang::Expr *> arguments);
  void markValue(Slot expression, clang::FunctionDecl *function, clang::CastKind conversion,
                 llvm::ArrayRef<uint64_t> constants);
  clang::BinaryOperator *comma(clang::Expr *left, clang::Expr *right);
  clang::UnaryOperator *addressOf(clang::Expr *object);
  void replace(Slot slot, clang::Stmt *node);

  clang::ASTContext &context;
  clang::FunctionDecl *markFunction;
  clang::FunctionDecl *assumeFunction;
  clang::FunctionDecl *factorFunction;
  clang::FunctionDecl *allocationFunction;
  llvm::DenseSet<const clang::Stmt *> claimed;
  llvm::DenseSet<const clang::VarDecl *> markedVariables;
  std::deque<clang::Stmt *> detachedSlots;
  std::vector<std::function<void()>> undoSteps;
};

} // namespace cachefrag

#endif
