// Names the objects behind the uses that Clang does not annotate: an object that is copied or set
// as a whole, a bit-field and a reference member.
//
// The frontend counts `*p` as `(&*p)[mark, 0]`, so the object's address follows its mark. A call of
// memcpy or its like has the marks in its size, between its pointers and the call itself.
#ifndef CF_PASS_IR_INTAKE_UNANNOTATED_USES_H
#define CF_PASS_IR_INTAKE_UNANNOTATED_USES_H

#include "ir/intake/field_tags.h"

#include "llvm/IR/IntrinsicInst.h"

namespace cachefrag {

// A mark of the frontend, and its run.
using Mark = std::pair<llvm::Instruction *, uint32_t>;

// A whole object gets an object marker. A field's accesses and a copy of an array get tags. Call it
// while the function still has its marks and its field annotations.
void nameUnannotatedUses(llvm::ArrayRef<Mark> marks, const Session &session, FieldTagger &tagger);

// The struct of the elements that the call copies or sets, if that is known.
std::optional<FieldTag> elementsOf(const llvm::MemIntrinsic &call, const Session &session);

} // namespace cachefrag

#endif
