// Decides what each expression of a function does to the fields that it names, and marks it so.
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
