// Reads all but plain calls that begins, ends, copies or measures a struct's objects.
#ifndef CF_APPLY_USES_OBJECTS_H
#define CF_APPLY_USES_OBJECTS_H

#include "uses/context.h"

namespace cachefrag {

void readObjects(UseContext &context, const clang::Decl *declaration);
void readObjects(UseContext &context, const clang::Expr *expression);

} // namespace cachefrag

#endif
