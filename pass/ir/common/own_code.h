// Tells the instrumentation's instructions from the program's.
#ifndef CF_PASS_IR_COMMON_OWN_CODE_H
#define CF_PASS_IR_COMMON_OWN_CODE_H

#include "llvm/IR/Instruction.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Metadata.h"

namespace cachefrag {

// Also keeps other sanitizers off it.
template <typename Instruction> Instruction *ours(Instruction *instruction) {
  llvm::MDNode *empty = llvm::MDNode::get(instruction->getContext(), {});
  instruction->setMetadata(llvm::LLVMContext::MD_nosanitize, empty);
  instruction->setMetadata("cachefrag", empty);
  return instruction;
}

inline bool isOurs(const llvm::Instruction &instruction) {
  return instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize) &&
         instruction.hasMetadata("cachefrag");
}

} // namespace cachefrag

#endif
