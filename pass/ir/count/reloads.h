// Decides where a function loads the address of its thread's counters. A call may come back on
// another thread, as in a coroutine, so the address must be loaded again between such a call and
// the next count. That is done where it is expected to happen least often.
#ifndef CF_PASS_IR_COUNT_RELOADS_H
#define CF_PASS_IR_COUNT_RELOADS_H

#include "llvm/IR/IRBuilder.h"

namespace cachefrag {

using SwitchesThread = llvm::function_ref<bool(const llvm::Instruction &)>;
// May split the block, and then leaves the builder in the second half. `isRare` is only a guess.
using LoadCounters = llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, bool isRare)>;

// An instruction that stands for the address until the loads are placed.
llvm::Instruction *createCountersPlaceholder(llvm::IRBuilderBase &builder);

// Replaces the placeholders, which must all be in this function.
void placeReloads(llvm::Function &function, llvm::ArrayRef<llvm::Instruction *> placeholders,
                  SwitchesThread switchesThread, LoadCounters loadCounters);

} // namespace cachefrag

#endif
