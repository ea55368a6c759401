// Finds the code of a unit that facts are about, with templates as they were instantiated.
#ifndef CF_PASS_PINS_FACTS_CODE_H
#define CF_PASS_PINS_FACTS_CODE_H

#include "pins/facts/types.h"

namespace cachefrag::pins {

struct UnitCode {
  // All outside system headers that is no template: records, assertions, typedefs and so on.
  std::vector<const clang::Decl *> declarations;
  // The definitions that may run and for which isAnalysed holds, those of system headers included.
  std::vector<const clang::FunctionDecl *> functions;
  // The variables outside functions that have an initialiser and may be used.
  std::vector<const clang::VarDecl *> globals;
  // The instances of the standard library's templates that those reach.
  std::vector<const clang::FunctionDecl *> standardFunctions;
};

UnitCode findCode(clang::ASTContext &context);

// Visits the statement and all below it, parents first; `visit` says whether to go further down.
// It enters default arguments and default member initialisers, but not the bodies of lambdas.
void forEachWithin(const clang::Stmt *root, llvm::function_ref<bool(const clang::Stmt *)> visit);

// The same for a function's member initialisers and body.
void forEachWithin(const clang::FunctionDecl *function,
                   llvm::function_ref<bool(const clang::Stmt *)> visit);

// Whether the test holds for the expression or any part of it.
bool mentions(const clang::Stmt *expression, llvm::function_ref<bool(const clang::Stmt *)> test);

// Visits the fields to which a braced list, or one in parentheses, gives a value.
void forEachInitializedField(
    const clang::Expr *list,
    llvm::function_ref<void(const clang::FieldDecl *, const clang::Expr *)> visit);

} // namespace cachefrag::pins

#endif
