// Keeps a value at hand that some instructions need and others invalidate, by loading it again
// where that is expected to happen least often.
#ifndef CF_PASS_IR_RELOADS_H
#define CF_PASS_IR_RELOADS_H

#include "llvm/IR/IRBuilder.h"

namespace cachefrag {

struct ReloadedValue {
  llvm::Type *type;
  llvm::function_ref<bool(const llvm::Instruction &)> invalidates;
  // May split the block, and then leaves the builder in the second half.
  llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> load;
};

// An instruction that stands for the value until it is placed.
llvm::Instruction *createPlaceholder(llvm::IRBuilderBase &builder, llvm::Type *type);

// Replaces the placeholders, which must all be in this function.
void placeReloads(llvm::Function &function, llvm::ArrayRef<llvm::Instruction *> placeholders,
                  const ReloadedValue &value);

} // namespace cachefrag

#endif
