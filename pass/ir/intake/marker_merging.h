// Keeps markers few and out of the way. Inlining scatters them through straight code, where each
// adds to the cost that the unroller and the vectorisers see.
#ifndef CF_PASS_IR_INTAKE_MARKER_MERGING_H
#define CF_PASS_IR_INTAKE_MARKER_MERGING_H

#include "ir/common/common.h"

namespace llvm {
class Function;
} // namespace llvm

namespace cachefrag {

// Both return whether the function changed; neither changes its control flow.

// Leaves one count marker in each straight run.
bool mergeCountMarkers(llvm::Function &function, Session &session);

// Leaves one marker for each object in a block, as early as its address is known.
bool mergeObjectMarkers(llvm::Function &function);

} // namespace cachefrag

#endif
