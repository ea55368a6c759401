// A unit's side of cachefrag_abi.h: its handle, its tables, and the code that reaches the runtime.
// count/ and trace/ decide where such code goes, and this folder emits it.
//
// Rare calls go through thunks: small functions, one of each kind in a unit. A thunk saves nearly
// every register, so a call that is almost never made costs the code around it nothing, and it
// spares each caller the handle's address. On x86-64 most only jump to code that all units share.
// What depends on the processor is behind target.h.
#ifndef CF_PASS_IR_RUNTIME_LINK_H
#define CF_PASS_IR_RUNTIME_LINK_H

#include "cachefrag_timing.h"
#include "ir/runtime_link/target.h"
#include "unit_tables.h"

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace cachefrag {

// What one call in a tracing body records: consecutive sites, each at a constant offset from one of
// two pointers. The same call may also add 1 to a counter.
struct TraceGroup {
  static constexpr unsigned MostBases = 2;
  static constexpr unsigned MostSteps = (1U << CF_STEP_COUNT_BITS) - 1;
  static constexpr unsigned OffsetBits = 14;

  struct Step {
    int32_t offsetBytes;
    bool isFromSecondBase;
    bool mayBeTimed; // see CF_STEP_MAY_BE_TIMED
  };

  uint32_t firstSite = 0;
  llvm::SmallVector<llvm::Value *, MostBases> bases;
  llvm::SmallVector<Step> steps;
  std::optional<uint32_t> counter;
};

class RuntimeLink {
public:
  RuntimeLink(llvm::Module &module, uint32_t counterCount);

  // Decides how the code that is emitted from now on enters the runtime.
  void useCalls(std::optional<RegisterSavingCalls> calls) { savingCalls = calls; }

  // `threadState` is a result of emitThreadStateAddress, or null. This one may split the block.
  llvm::Value *emitCountersAddress(llvm::IRBuilderBase &builder,
                                   llvm::Value *threadState = nullptr);
  // The same without a call. It ends the block, which goes on at `missing` if there are none yet.
  llvm::Value *emitCountersAddressOrBranch(llvm::IRBuilderBase &builder, llvm::Value *threadState,
                                           llvm::BasicBlock *found, llvm::BasicBlock *missing);
  // Returns whether the countdown ran out.
  static llvm::Value *emitCountdown(llvm::IRBuilderBase &builder, llvm::Value *threadState,
                                    llvm::Value *work);

  // For tracing bodies, where size matters more than speed. The first does nothing unless the
  // countdown has run out.
  void emitSampleCall(llvm::IRBuilderBase &builder, uint32_t functionSite);
  void emitTraceCall(llvm::IRBuilderBase &builder, const TraceGroup &group);
  void emitTraceRangeCall(llvm::IRBuilderBase &builder, uint32_t site, llvm::Value *address,
                          llvm::Value *sizeBytes);
  void emitCountCall(llvm::IRBuilderBase &builder, uint32_t counter, llvm::Value *amount);
  llvm::Value *emitCountersCall(llvm::IRBuilderBase &builder);

  // Before a call that may turn the processor's clock off; it leaves any other call alone.
  void announceSystemCall(llvm::CallBase &call);
  void emitAfterRawFork(llvm::IRBuilderBase &builder);
  void emitAfterMlockall(llvm::CallInst &call);
  void emitBeforeResolverCall(llvm::Instruction &call);
  llvm::Value *spareCounters() const;

  // For the calls that heap/ puts together itself.
  using BodyWriter = llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::Function &)>;
  llvm::GlobalVariable *unitHandle() const { return handle; }
  llvm::Function *defineFunction(llvm::StringRef name, llvm::FunctionType *type,
                                 BodyWriter writeBody);
  llvm::Value *callRuntime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> arguments);
  llvm::GlobalVariable *defineGlobal(llvm::StringRef name, llvm::Constant *value);
  llvm::GlobalVariable *defineBytes(llvm::StringRef name, llvm::StringRef bytes);

  // Emits the tables and the constructor that registers them.
  void finish(const UnitTables &tables, const UnitTables &frontend);

private:
  // What a thunk may go on to call, and so which registers it has to save.
  enum class Reach { OwnCode, Runtime };

  // Defines it on first use. Under `savingCalls`, the runtime has the body of one with no result.
  llvm::Function *getThunk(llvm::StringRef name, Reach reach, llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> arguments, BodyWriter writeBody);
  llvm::CallInst *callThunk(llvm::IRBuilderBase &builder, llvm::StringRef name, Reach reach,
                            llvm::Type *result, llvm::ArrayRef<llvm::Value *> arguments,
                            BodyWriter writeBody);
  llvm::Function *getAttachThunk();
  llvm::Value *emitCountersAddressWithCall(llvm::IRBuilderBase &builder, llvm::Value *threadState);
  llvm::Value *emitFreshCountersAddress(llvm::IRBuilderBase &body);
  llvm::Value *emitSiteNumber(llvm::IRBuilderBase &body, llvm::Value *site);
  void emitTimingCall(llvm::IRBuilderBase &body, llvm::ArrayRef<llvm::Value *> arguments);
  void writeSampleBody(llvm::IRBuilderBase &body, llvm::Function &thunk);
  void writeTraceBody(llvm::IRBuilderBase &body, llvm::Function &thunk);
  void callTraceThunk(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> arguments);

  llvm::Module &module;
  llvm::GlobalVariable *handle;
  llvm::GlobalVariable *spare; // stands in until their room, and that of the steps, is known
  unsigned counterBits;        // enough for any counter's index
  std::vector<int16_t> steps;  // by site, as cachefrag_timing.h says
  std::optional<RegisterSavingCalls> savingCalls;
};

llvm::Value *counterAddress(llvm::IRBuilderBase &builder, llvm::Value *counters,
                            llvm::Value *index);

} // namespace cachefrag

#endif
