// The only code in the plugin that depends on the processor.
#ifndef CF_PASS_IR_TARGET_H
#define CF_PASS_IR_TARGET_H

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace cachefrag {

// The address of the running thread's cf_thread_state.
llvm::Instruction *emitThreadStateAddress(llvm::IRBuilderBase &builder);

// Adds to a counter in such a way that a signal handler cannot come between the read and the write.
void emitCounterAdd(llvm::IRBuilderBase &builder, llvm::Value *counter, llvm::Value *amount);

// Has code generation pick the fastest form of that addition.
void tuneForCounters(llvm::Function &function);

// Assembly that enters the runtime and changes no register. To code generation it is one
// instruction, which costs less to compile than a branch and a call, and disturbs the code around
// it less. What holds it must not be inlined afterwards.
class RegisterSavingCalls {
public:
  // None where the function may use registers that would take too much stack to save.
  static std::optional<RegisterSavingCalls> suitedTo(const llvm::Function &function);

  // Sets apart the thunks for functions with different registers.
  llvm::StringRef suffix() const { return hasAvx ? ".avx" : ".sse"; }

  // The unit's counters for this thread. `attach` is a function with the body below, and
  // `threadState` may be null.
  static llvm::Value *emitCountersAddress(llvm::IRBuilderBase &builder, llvm::Value *handle,
                                          llvm::Function *attach, llvm::Value *threadState);
  void writeAttachBody(llvm::IRBuilderBase &body, llvm::Value *handle) const;
  // For a thunk whose static chain is a function's first site.
  void writeSampleBody(llvm::IRBuilderBase &body, llvm::Value *handle) const;

private:
  explicit RegisterSavingCalls(bool hasAvx) : hasAvx(hasAvx) {}
  std::string callOfRuntime(llvm::StringRef callee, unsigned argumentBytes) const;

  bool hasAvx;
};

// Spares a function that calls nothing else the frame that calls of thunks would take. It must not
// be inlined afterwards.
void hideThunkCalls(llvm::Function &function);

} // namespace cachefrag

#endif
