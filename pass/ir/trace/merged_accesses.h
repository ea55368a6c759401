// Finds the struct behind an access that optimisation made out of several.
//
// `if (left) p->a++; else p->b++;` becomes one increment at a chosen offset, which has no tag. That
// is just how threads often pick their own fields. In `for (p = list->head; p; p = p->next)`, the
// two loads become one and are parted again, which leaves the step without a tag too.
#ifndef CF_PASS_IR_TRACE_MERGED_ACCESSES_H
#define CF_PASS_IR_TRACE_MERGED_ACCESSES_H

#include "ir/common/common.h"

namespace llvm {
class Function;
} // namespace llvm

namespace cachefrag {

// Puts an object marker before each such access. The function must still have its count markers.
void markMergedAccesses(llvm::Function &function, const Session &session);

} // namespace cachefrag

#endif
