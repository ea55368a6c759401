// Tells a function that only stands in for malloc, calloc or free from one that does more.
#ifndef CF_APPLY_USES_WRAPPERS_H
#define CF_APPLY_USES_WRAPPERS_H

#include "uses/context.h"

namespace cachefrag {

// Nothing unless the call is of a named function that is no member.
std::optional<Callee> calleeOf(const clang::CallExpr *call);

// Takes any declaration of any function.
void readWrapper(UseContext &context, const clang::FunctionDecl *function);

} // namespace cachefrag

#endif
