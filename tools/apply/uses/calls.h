// Reads the calls that allocate, release, clear or sort a struct's objects.
#ifndef CF_APPLY_USES_CALLS_H
#define CF_APPLY_USES_CALLS_H

#include "uses/context.h"

namespace cachefrag {

void readCall(UseContext &context, const clang::CallExpr *call);

} // namespace cachefrag

#endif
