// A split class owns its cold part, so it is no longer trivial, cannot be copied, and may throw
// when it is built. A program that asks a type trait about that would silently choose other code.
#ifndef CF_APPLY_USES_TRAITS_H
#define CF_APPLY_USES_TRAITS_H

#include "uses/context.h"

#include "clang/AST/TypeLoc.h"

namespace cachefrag {

void readTraits(UseContext &context, const clang::Decl *declaration);
void readTraits(UseContext &context, const clang::Expr *expression);
void readTraits(UseContext &context, clang::TypeLoc written);

} // namespace cachefrag

#endif
