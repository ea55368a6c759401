// Chooses the fewest and coldest counters from which every marker's count follows.
//
// What flows into a block flows out again, so the edges outside a spanning tree of the control-flow
// graph determine the rest (Knuth; Ball and Larus). Each flow break counts as leaving the function
// and entering it again, which keeps that true for a thread that waits in a call or never comes
// back. Here two counters give three counts:
//
//   if (rare) p->a++;    counter 0
//   else      p->b++;    counter 1
//   p->c++;              counter 0 + counter 1
//
// reloads.h then decides where the function loads the address of its thread's counters, by a
// minimum cut (min_cut.h).
#ifndef CF_PASS_IR_COUNT_H
#define CF_PASS_IR_COUNT_H

#include "ir/common/common.h"
#include "ir/common/flow_breaks.h"

namespace cachefrag {

// Replaces the function's count markers by markers whose index is a counter's, and adds the
// counters, runs and uses to `tables`.
void planCounters(llvm::Function &function, const FlowBreaks &breaks, const Session &session,
                  UnitTables &tables);

} // namespace cachefrag

#endif
