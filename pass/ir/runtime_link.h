// A unit's side of cachefrag_abi.h: its handle, its tables, and thunks that call the runtime.
//
// The thunks save nearly every register, so a call that is almost never made costs the code around
// it nothing, and they spare each caller the handle's address.
#ifndef CF_PASS_IR_RUNTIME_LINK_H
#define CF_PASS_IR_RUNTIME_LINK_H

#include "unit_tables.h"

#include "llvm/IR/IRBuilder.h"

namespace cachefrag {

class RuntimeLink {
public:
  RuntimeLink(llvm::Module &module, uint32_t counterCount);

  // `threadState` is the result of emitThreadStateAddress. This one splits the block.
  llvm::Value *emitCountersAddress(llvm::IRBuilderBase &builder, llvm::Value *threadState);
  // These return whether the countdown ran out, and whether the thread is in a burst.
  static llvm::Value *emitCountdown(llvm::IRBuilderBase &builder, llvm::Value *threadState,
                                    llvm::Value *ticks);
  llvm::Value *emitSampleCall(llvm::IRBuilderBase &builder, uint32_t functionSite);

  // For tracing bodies, where size matters and speed does not. `sizeBytes` may be null.
  void emitTraceCall(llvm::IRBuilderBase &builder, llvm::Value *address, uint32_t site,
                     llvm::Value *sizeBytes);
  void emitCountCall(llvm::IRBuilderBase &builder, uint32_t counter, llvm::Value *amount);

  void emitAfterRawFork(llvm::IRBuilderBase &builder);
  llvm::Value *spareCounters() const;

  // Emits the tables and the constructor that registers them.
  void finish(const UnitTables &tables);

private:
  using BodyWriter = llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::Function &)>;

  llvm::CallInst *callThunk(llvm::IRBuilderBase &builder, llvm::StringRef name,
                            llvm::CallingConv::ID convention, llvm::Type *result,
                            llvm::ArrayRef<llvm::Value *> arguments, BodyWriter writeBody);
  llvm::Function *defineFunction(llvm::StringRef name, llvm::FunctionType *type,
                                 BodyWriter writeBody);
  llvm::Value *callRuntime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> arguments);
  llvm::GlobalVariable *defineGlobal(llvm::StringRef name, llvm::Constant *value);
  void writeTraceBody(llvm::IRBuilderBase &body, llvm::Function &thunk);

  llvm::Module &module;
  llvm::GlobalVariable *handle;
  llvm::GlobalVariable *spare;
};

llvm::Value *counterAddress(llvm::IRBuilderBase &builder, llvm::Value *counters,
                            llvm::Value *index);

} // namespace cachefrag

#endif
