// One view of all that runs a function: calls, constructions, and the ends of objects' lives.
#ifndef CF_PASS_PINS_ORDER_CALLS_H
#define CF_PASS_PINS_ORDER_CALLS_H

#include "pins/facts/code.h"
#include "clang/AST/ExprCXX.h"

namespace cachefrag::pins {

struct Invocation {
  const clang::FunctionDecl *callee = nullptr; // null for a call through a pointer
  clang::QualType pointedFunction;             // the type of what such a pointer leads to
  bool isVirtual = false;
  // The object comes first, if the callee has one. It is null where it is new or a temporary.
  llvm::SmallVector<const clang::Expr *, 4> arguments;

  bool isObject(size_t index) const;
  // As the callee declares it. The object counts as a reference.
  clang::QualType parameterType(size_t index) const;
};

bool hasThis(const clang::FunctionDecl *function);

std::optional<Invocation> invocationOf(const clang::Stmt *statement);
// Nothing for a trivial destructor. `isExact` says that the object is of no derived class.
std::optional<Invocation> destructionOf(clang::QualType type, bool isExact = true);

using InvocationVisitor = llvm::function_ref<void(const Invocation &)>;
// What the statement itself runs, not those below it. A variable's destructor counts here.
void forEachInvocation(const clang::Stmt *statement, InvocationVisitor visit);
// For a destructor, those of the members and bases.
void forEachPartDestroyed(const clang::FunctionDecl *function, InvocationVisitor visit);

} // namespace cachefrag::pins

#endif
