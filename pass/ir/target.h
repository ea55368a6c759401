// The only code in the plugin that depends on the processor.
#ifndef CF_PASS_IR_TARGET_H
#define CF_PASS_IR_TARGET_H

#include "llvm/IR/IRBuilder.h"

namespace cachefrag {

llvm::PointerType *threadStatePointerType(const llvm::Module &module);

// The address of the running thread's cf_thread_state.
llvm::Value *emitThreadStateAddress(llvm::IRBuilderBase &builder);

// Adds to a counter in such a way that a signal handler cannot come between the read and the write.
void emitCounterAdd(llvm::IRBuilderBase &builder, llvm::Value *counter, llvm::Value *amount);

} // namespace cachefrag

#endif
