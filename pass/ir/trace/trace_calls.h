// Fills a block of a tracing body with the calls that trace and count. A call takes about as long
// to compile as the code that it describes, so each one covers as much as it can.
#ifndef CF_PASS_IR_TRACE_TRACE_CALLS_H
#define CF_PASS_IR_TRACE_TRACE_CALLS_H

#include "ir/common/flow_breaks.h"
#include "ir/runtime_link/runtime_link.h"
#include "ir/trace/sites.h"

namespace cachefrag {

// The sites of each instruction, in order.
using SitesByInstruction = llvm::DenseMap<llvm::Instruction *, llvm::SmallVector<Site, 1>>;

// Leaves the block's markers for the caller to erase.
void addTraceCalls(llvm::BasicBlock &block, const SitesByInstruction &sites,
                   const FlowBreaks &breaks, RuntimeLink &runtime);

} // namespace cachefrag

#endif
