// Moves markers out of simple inner loops, where they would stop vectorising and unrolling.
#ifndef CF_PASS_IR_INTAKE_LOOP_MARKERS_H
#define CF_PASS_IR_INTAKE_LOOP_MARKERS_H

#include "ir/common/common.h"

#include "llvm/IR/PassManager.h"

namespace cachefrag {

// Returns whether the function changed.
bool moveMarkersOutOfLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                           Session &session);

} // namespace cachefrag

#endif
