// A flow break is an instruction at which a thread may stop for good, wait, or be replaced by
// another. No count may be inferred across one, and no pointer to the thread's counters kept.
#ifndef CF_PASS_IR_COMMON_FLOW_BREAKS_H
#define CF_PASS_IR_COMMON_FLOW_BREAKS_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"

namespace cachefrag {

class FlowBreaks {
public:
  // Takes every function for one that may not return.
  FlowBreaks() = default;

  // Looks into the module's functions for those that hold no break.
  explicit FlowBreaks(const llvm::Module &module);

  bool breaksAt(const llvm::Instruction &instruction) const;
  bool maySwitchThread(const llvm::Instruction &instruction) const;

private:
  llvm::DenseSet<const llvm::Function *> withoutBreaks;
};

// Whether it becomes a call instruction, unlike markers, inline assembly and most intrinsics.
bool isRealCall(const llvm::Instruction &instruction);

} // namespace cachefrag

#endif
