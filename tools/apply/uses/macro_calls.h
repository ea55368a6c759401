// A call that is only a part of a macro, as in `#define CLEAR(p) (free(p), p = NULL)`. The macro
// serves other types too, so one use of it is written out, and the call is replaced there.
#ifndef CF_APPLY_USES_MACRO_CALLS_H
#define CF_APPLY_USES_MACRO_CALLS_H

#include "uses/context.h"

namespace cachefrag {

struct WrittenOutMacro {
  Span use;
  Text before, arguments, after; // the call's own name and brackets are left out
};

// Nothing unless the text means just what the use did, whatever else is edited.
std::optional<WrittenOutMacro> writeOutMacro(const UseContext &context,
                                             const clang::CallExpr *call);

} // namespace cachefrag

#endif
