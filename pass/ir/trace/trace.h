// Gives a function a second body that traces each access (Arnold and Ryder). The two bodies meet at
// checks: at the entry, at loop headers and at address-taken blocks. There a countdown picks one.
//
//   check:  countdown -= 2;               the work expected before the next check
//           if (countdown >= 0) {
//             sum += p->x; p = p->next;   the fast body
//           } else {
//             __cachefrag_sample(...);
//             record(&p->x, &p->next);    the tracing body
//             sum += p->x; p = p->next;
//           }
//
// Code that handles a failure is not traced, and exists only once.
//
// sites lists what is recorded, merged_accesses adds objects that optimisation hid, unseen_calls
// adds addresses that go to untraced code, site_timing says how misses can overlap, and trace_calls
// emits the calls that record.
#ifndef CF_PASS_IR_TRACE_H
#define CF_PASS_IR_TRACE_H

#include "ir/common/flow_breaks.h"
#include "ir/runtime_link/runtime_link.h"
#include "ir/trace/sites.h"

namespace cachefrag {

// False for the rare function whose code cannot exist twice.
bool canAddTracingBody(const llvm::Function &function);

// Code generation lays out all of a loop's blocks together, however cold, unless it is told not to.
void keepTracingBodiesOutOfLoops();

struct TracingBody {
  BlockSet blocks;
  // By each block that ends in a check: its first step, which takes the countdown's address from
  // the thread's state. Its branch leads first to the tracing body, and second to the fast one.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::GetElementPtrInst *> checks;
};

TracingBody addTracingBody(llvm::Function &function, SiteFinder &siteFinder,
                           const FlowBreaks &breaks, RuntimeLink &runtime);

} // namespace cachefrag

#endif
