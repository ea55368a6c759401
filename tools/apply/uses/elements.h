// Whether the uses of an array would mean the same with padding between its elements.
#ifndef CF_APPLY_USES_ELEMENTS_H
#define CF_APPLY_USES_ELEMENTS_H

#include "uses/context.h"

namespace cachefrag {

// The bracket that ends the subscript, where the use means one element. A use that takes the
// elements to lie side by side becomes an obstacle.
Position readElementUse(UseContext &context, const Subject &subject,
                        const clang::MemberExpr *array);

// An array's initialiser is an obstacle unless it is `{}`, `{0}` or implied.
void readElementValues(UseContext &context, const Subject &subject, StringRef field,
                       const clang::Expr *initialiser, clang::SourceLocation location);

} // namespace cachefrag

#endif
