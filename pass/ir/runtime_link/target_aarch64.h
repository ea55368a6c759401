// The instructions that the plugin spells out for AArch64. target.h says what each is for.
#ifndef CF_PASS_IR_RUNTIME_LINK_TARGET_AARCH64_H
#define CF_PASS_IR_RUNTIME_LINK_TARGET_AARCH64_H

#include "llvm/IR/IRBuilder.h"

namespace cachefrag::aarch64 {

bool isTargetOf(const llvm::Module &module);
llvm::Instruction *emitThreadStateAddress(llvm::IRBuilderBase &builder);
llvm::Value *emitOrderedAfter(llvm::IRBuilderBase &builder, llvm::Value *address,
                              llvm::Value *loaded);
// False where the module's own exclusive accesses rule this out.
bool canAddExclusively(const llvm::Module &module);
void emitCounterAdd(llvm::IRBuilderBase &builder, llvm::Value *counter, llvm::Value *amount);
llvm::CallingConv::ID conventionThatKeepsMost();
void bindCallsOfRuntime(llvm::Module &module);

} // namespace cachefrag::aarch64

#endif
