// Where the value of a `void *` comes from, as far as one function shows. The facts of the pins
// follow objects through the whole program, but do not record where raw memory begins.
#ifndef CF_APPLY_USES_ORIGINS_H
#define CF_APPLY_USES_ORIGINS_H

#include "uses/context.h"

namespace cachefrag {

// The expressions that it is copied from, through casts, choices and the function's assignments.
std::vector<const clang::Expr *> originsOf(const UseContext &context, const clang::Expr *pointer);

// Notes what the function may return, if that is an untyped pointer.
void readResultOrigin(UseContext &context, const clang::FunctionDecl *function);
// Notes what is converted, if the result points to one of the structs.
void readCastOrigin(UseContext &context, const clang::CastExpr *cast);

} // namespace cachefrag

#endif
