// The instructions that the plugin spells out for x86-64. target.h says what each is for.
#ifndef CF_PASS_IR_RUNTIME_LINK_TARGET_X86_64_H
#define CF_PASS_IR_RUNTIME_LINK_TARGET_X86_64_H

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace cachefrag {

namespace x86_64 {

bool isTargetOf(const llvm::Module &module);
llvm::Instruction *emitThreadStateAddress(llvm::IRBuilderBase &builder);
void emitCounterAdd(llvm::IRBuilderBase &builder, llvm::Value *counter, llvm::Value *amount);
void tuneForCounters(llvm::Function &function);
void hideThunkCalls(llvm::Function &function);
void bindCallsOfRuntime(llvm::Module &module);
void keepPlainReturnsInThunks(llvm::Module &module, llvm::ArrayRef<llvm::StringRef> arguments);
void keepSyntaxAmongIntel(llvm::Module &module);

} // namespace x86_64

// Assembly that enters the runtime and changes no register but %r11. To code generation it is one
// instruction, which costs less to compile than a branch and a call, and disturbs the code around
// it less. What holds it must not be inlined afterwards. The thunks' code lies in the runtime's
// thunks_x86_64.c. It saves the vector registers as wide as the function uses them.
class RegisterSavingCalls {
public:
  // None where the function may use registers that would take too much stack to save.
  static std::optional<RegisterSavingCalls> suitedTo(const llvm::Function &function);

  // Whether ordinary calls would break a promise of the function's.
  static bool areNeededBy(const llvm::Function &function);

  // Sets apart the thunks for functions with different registers.
  llvm::StringRef registers() const { return hasAvx ? "avx" : "sse"; }

  // The unit's counters for this thread. `attach` is a thunk, and `threadState` may be null.
  static llvm::Value *emitCountersAddress(llvm::IRBuilderBase &builder, llvm::Value *handle,
                                          llvm::Function *attach, llvm::Value *threadState);
  // The same where a test has found none.
  static llvm::Value *emitAttachCall(llvm::IRBuilderBase &builder, llvm::Function *attach);

  // The body of a thunk that jumps to the runtime's code of this name.
  void writeJump(llvm::IRBuilderBase &body, llvm::StringRef name, llvm::Value *handle) const;

private:
  explicit RegisterSavingCalls(bool hasAvx) : hasAvx(hasAvx) {}

  bool hasAvx;
};

} // namespace cachefrag

#endif
