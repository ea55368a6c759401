// Gives a function a second body that traces each access (Arnold and Ryder). The two bodies meet at
// the entry, at loop headers and at address-taken blocks, where a countdown picks one.
#ifndef CF_PASS_IR_TRACING_BODY_H
#define CF_PASS_IR_TRACING_BODY_H

#include "ir/flow_breaks.h"
#include "ir/runtime_link.h"
#include "ir/sites.h"

namespace cachefrag {

// False for the rare function whose code cannot exist twice.
bool canAddTracingBody(const llvm::Function &function);

// Code generation lays out all of a loop's blocks together, however cold, unless it is told not to.
void keepTracingBodiesOutOfLoops();

struct TracingBody {
  llvm::DenseSet<const llvm::BasicBlock *> blocks;
  // The thread's state, by the blocks whose checks have loaded it.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::Value *> threadStates;
};

TracingBody addTracingBody(llvm::Function &function, SiteFinder &siteFinder,
                           const FlowBreaks &breaks, RuntimeLink &runtime);

} // namespace cachefrag

#endif
