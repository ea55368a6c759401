// Decides what each expression of a function does to the fields that it names, and marks it so.
//
// It walks from the top down, and tells each operand what happens to it. In `p->x++` the operator
// gives its operand a load and a store. The member expression has the catalogue number that as a
// run, and marks it. docs/internals/counting.md lists the rules.
#ifndef CF_PASS_FRONTEND_USE_MARKER_H
#define CF_PASS_FRONTEND_USE_MARKER_H

#include "frontend/catalogue.h"
#include "frontend/mark_builder.h"

namespace cachefrag {

// These return the lambdas that they meet, whose bodies are functions of their own.
std::vector<clang::Decl *> markFunction(clang::FunctionDecl *function, Catalogue &catalogue,
                                        MarkBuilder &builder);
std::vector<clang::Decl *> markGlobalInitializer(clang::VarDecl *variable, Catalogue &catalogue,
                                                 MarkBuilder &builder);

} // namespace cachefrag

#endif
