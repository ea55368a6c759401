// Gives a function a second body that traces each access (Arnold and Ryder). The two bodies meet at
// the entry, at loop headers and at address-taken blocks, where a countdown picks one.
#ifndef CF_PASS_IR_TRACING_BODY_H
#define CF_PASS_IR_TRACING_BODY_H

#include "ir/runtime_link.h"
#include "ir/sites.h"

namespace cachefrag {

// False for the rare function whose code cannot exist twice.
bool canAddTracingBody(const llvm::Function &function);

// Returns the placeholders that it leaves for the thread's state.
llvm::SmallVector<llvm::Instruction *> addTracingBody(llvm::Function &function,
                                                      SiteFinder &siteFinder, RuntimeLink &runtime);

} // namespace cachefrag

#endif
