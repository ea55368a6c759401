// Ties loads and stores to the objects that they touch, in a way that survives optimisation.
//
// A tag is a `distinct` copy of the access's TBAA node. It means the same to alias analysis, and
// passes take far more care of that metadata than of any other.
#ifndef CF_PASS_IR_INTAKE_FIELD_TAGS_H
#define CF_PASS_IR_INTAKE_FIELD_TAGS_H

#include "ir/common/markers.h"

#include "llvm/IR/Intrinsics.h"

namespace cachefrag {

// The text of an annotation made by this intrinsic; empty for any other instruction.
llvm::StringRef annotationText(const llvm::Instruction &instruction, llvm::Intrinsic::ID intrinsic);

struct Access {
  llvm::Value *address;
  uint32_t sizeBytes;
  cf_site_kind kind;
};

// Matches a load, a store or an atomic update of ordinary memory.
std::optional<Access> accessOf(llvm::Instruction &instruction);

class FieldTagger {
public:
  FieldTagger(const llvm::Module &module, Session &session);

  // Replaces the frontend's field annotations by tags and object markers.
  void consumeAnnotations(llvm::Function &function);

  // Moves the marker's knowledge to the accesses of its block that go through the same pointer.
  // Returns whether there was one.
  bool tagAccessesBeside(ObjectMarker marker);

  // Returns whether every use of the address ends in a tagged access.
  bool tagUsers(llvm::Value *address, FieldTag tag);

  void tag(llvm::Instruction &access, FieldTag tag);

  // False where the address lies in a small local, or in a field whose annotation names its holder.
  bool needsName(llvm::Value *address) const;

private:
  using Annotation = std::pair<llvm::Instruction *, FieldTag>;

  void markAlternatives(llvm::ArrayRef<Annotation> annotations) const;
  std::optional<Annotation> fieldAround(llvm::Value *address) const;
  bool isUserStruct(FieldTag tag) const;
  bool isUnionMember(FieldTag field) const;

  const llvm::DataLayout &layout;
  Session &session;
  llvm::DenseMap<std::tuple<const llvm::MDNode *, uint32_t, uint32_t, uint32_t>, llvm::MDNode *>
      nodes;
  llvm::DenseSet<const llvm::Value *> coveredAnnotations;
};

// The access's tag, unless optimisation may have made it untrue.
std::optional<FieldTag> trustedTag(llvm::Instruction &access, const Session &session);

// The object of a marker that left a loop, where the access's own tag names one around it.
std::optional<FieldTag> innerObject(const llvm::Instruction &access);

// Whether the address lies in a local that is too small for its layout to matter.
bool isSmallLocal(const llvm::Value *address, const llvm::DataLayout &layout);

// A marker on a small local would keep it out of registers. Inlining keeps exposing such markers,
// so this runs again and again.
bool dropMarkersOnLocals(llvm::Function &function);

} // namespace cachefrag

#endif
