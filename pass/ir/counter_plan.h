// Chooses the fewest and coldest counters from which every marker's count follows.
//
// What flows into a block flows out again, so the edges outside a spanning tree of the control-flow
// graph determine the rest (Knuth; Ball and Larus). Each flow break counts as leaving the function
// and entering it again, which keeps that true for a thread that waits in a call or never comes
// back.
#ifndef CF_PASS_IR_COUNTER_PLAN_H
#define CF_PASS_IR_COUNTER_PLAN_H

#include "ir/flow_breaks.h"
#include "ir/session.h"

namespace cachefrag {

// Replaces the function's count markers by markers whose index is a counter's, and adds the
// counters, runs and uses to `tables`.
void planCounters(llvm::Function &function, const FlowBreaks &breaks, const Session &session,
                  UnitTables &tables);

} // namespace cachefrag

#endif
