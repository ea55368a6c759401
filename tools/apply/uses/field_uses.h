// Reads each use of the fields that are to move out of their struct, or to get padded elements.
#ifndef CF_APPLY_USES_FIELD_USES_H
#define CF_APPLY_USES_FIELD_USES_H

#include "uses/context.h"

namespace cachefrag {

void readFieldUses(UseContext &context, const clang::Decl *declaration);
void readFieldUses(UseContext &context, clang::TagTypeLoc written);
void readFieldUses(UseContext &context, const clang::Expr *expression);

} // namespace cachefrag

#endif
