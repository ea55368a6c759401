// What the plugin emits differently for each processor. One that has no file here gets portable IR.
#ifndef CF_PASS_IR_RUNTIME_LINK_TARGET_H
#define CF_PASS_IR_RUNTIME_LINK_TARGET_H

#include "ir/runtime_link/target_x86_64.h"

namespace cachefrag {

// The address of the running thread's cf_thread_state. It holds until the thread may be switched.
llvm::Instruction *emitThreadStateAddress(llvm::IRBuilderBase &builder);

// The address, in such a form that a load from it cannot overtake the load that gave `loaded`.
llvm::Value *emitOrderedAfter(llvm::IRBuilderBase &builder, llvm::Value *address,
                              llvm::Value *loaded);

// Adds to a counter in such a way that a signal handler cannot come between the read and the write.
void emitCounterAdd(llvm::IRBuilderBase &builder, llvm::Value *counter, llvm::Value *amount);

// Has code generation pick the fastest form of that addition.
void tuneForCounters(llvm::Function &function);

// Spares a function that calls nothing else the frame that calls of thunks would take. It must not
// be inlined afterwards.
void hideThunkCalls(llvm::Function &function);

// The convention under which a thunk keeps the most registers.
llvm::CallingConv::ID conventionThatKeepsMost(const llvm::Module &module);

// Whether the register of a `nest` argument is one that no program reserves.
bool canPassNest(const llvm::Module &module);

// Once all is emitted: adapts it to the processor, and to the arguments of the compiler.
void finishForTarget(llvm::Module &module, llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace cachefrag

#endif
