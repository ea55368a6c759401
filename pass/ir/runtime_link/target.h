// What the plugin emits differently for each processor. One that has no file here gets portable IR.
#ifndef CF_PASS_IR_RUNTIME_LINK_TARGET_H
#define CF_PASS_IR_RUNTIME_LINK_TARGET_H

#include "ir/runtime_link/target_x86_64.h"

namespace cachefrag {

// The address of the running thread's cf_thread_state.
llvm::Instruction *emitThreadStateAddress(llvm::IRBuilderBase &builder);

// Adds to a counter in such a way that a signal handler cannot come between the read and the write.
void emitCounterAdd(llvm::IRBuilderBase &builder, llvm::Value *counter, llvm::Value *amount);

// Has code generation pick the fastest form of that addition.
void tuneForCounters(llvm::Function &function);

// Spares a function that calls nothing else the frame that calls of thunks would take. It must not
// be inlined afterwards.
void hideThunkCalls(llvm::Function &function);

} // namespace cachefrag

#endif
