// Opaque calls that stand in for the instrumentation while the optimiser runs. They touch no memory
// that the program can see, so loads and stores move past them freely, but they run exactly as
// often as the source says.
#ifndef CF_PASS_IR_COMMON_MARKERS_H
#define CF_PASS_IR_COMMON_MARKERS_H

#include "ir/common/common.h"

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace cachefrag {

// Adds `amount` to a group of marks or, once counters are planned, to a counter.
struct CountMarker {
  static CountMarker create(llvm::IRBuilderBase &builder, uint32_t index, llvm::Value *amount);
  static std::optional<CountMarker> match(llvm::Instruction &instruction);

  uint32_t index() const;
  llvm::Value *amount() const { return call->getArgOperand(1); }
  bool addsOne() const;

  llvm::CallInst *call;
};

// Tells the sampler about an object where no tagged load or store does.
struct ObjectMarker {
  static void create(llvm::IRBuilderBase &builder, llvm::Value *address, FieldTag tag);
  static std::optional<ObjectMarker> match(llvm::Instruction &instruction);

  llvm::Value *address() const { return call->getArgOperand(0); }
  FieldTag tag() const;

  llvm::CallInst *call;
};

// Says that one of the frontend's sites has allocated this many bytes of objects.
struct AllocationMarker {
  static void create(llvm::IRBuilderBase &builder, llvm::Value *address, llvm::Value *sizeBytes,
                     uint32_t site);
  static std::optional<AllocationMarker> match(llvm::Instruction &instruction);

  llvm::Value *address() const { return call->getArgOperand(0); }
  llvm::Value *sizeBytes() const { return call->getArgOperand(1); }
  uint32_t site() const;

  llvm::CallInst *call;
};

bool isMarker(const llvm::Instruction &instruction);

// An address as another pointer and a constant number of bytes.
std::pair<llvm::Value *, int64_t> splitAddress(llvm::Value *address,
                                               const llvm::DataLayout &layout);

// Every marker of one kind in a range of blocks, in order.
template <typename Marker, typename Blocks> llvm::SmallVector<Marker> markersIn(Blocks &&blocks) {
  llvm::SmallVector<Marker> markers;
  for (llvm::BasicBlock *block : blocks)
    for (llvm::Instruction &instruction : *block)
      if (auto marker = Marker::match(instruction))
        markers.push_back(*marker);
  return markers;
}

template <typename Marker> llvm::SmallVector<Marker> markersOf(llvm::Function &function) {
  return markersIn<Marker>(llvm::make_pointer_range(function));
}

void eraseMarkerDeclarations(llvm::Module &module);

} // namespace cachefrag

#endif
