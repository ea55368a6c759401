// Tells the model of waiting what a trace cannot show: which addresses are known early, and how
// much arithmetic lies between two accesses.
#ifndef CF_PASS_IR_TRACE_SITE_TIMING_H
#define CF_PASS_IR_TRACE_SITE_TIMING_H

#include "ir/trace/sites.h"

namespace cachefrag {

// Adds the flags of cachefrag_timing.h to the rows of one function's sites, which are in order.
// There is at least one.
void addTimingFlags(llvm::ArrayRef<Site> sites, SiteFinder &siteFinder);

} // namespace cachefrag

#endif
