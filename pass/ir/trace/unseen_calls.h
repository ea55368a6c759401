// Finds the addresses that calls hand to code which may not be traced, such as `&p->lock` in
// `pthread_mutex_lock(&p->lock)`. Without them, a field that only a library uses would look cold.
//
// One unit cannot tell a library's function from another unit's. So it names the callee, lists the
// functions that it traces itself, and leaves the match to the profile's reader.
#ifndef CF_PASS_IR_TRACE_UNSEEN_CALLS_H
#define CF_PASS_IR_TRACE_UNSEEN_CALLS_H

#include "unit_tables.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InstrTypes.h"

namespace cachefrag {

using TracedFunctions = llvm::DenseSet<const llvm::Function *>;

// Lists those that other units can call, under each of their names.
void listTracedFunctions(const llvm::Module &module, const TracedFunctions &traced,
                         UnitTables &tables);

struct UnseenCall {
  llvm::SmallVector<llvm::Value *, 4> addresses; // none if there is nothing to record
  llvm::StringRef callee;                        // empty for assembly and for an indirect call
  // For an indirect call: the first instruction after it, unless code there would spoil a tail
  // call.
  llvm::Instruction *returnPoint = nullptr;
};

UnseenCall describeUnseenCall(llvm::CallBase &call, const TracedFunctions &traced);

} // namespace cachefrag

#endif
