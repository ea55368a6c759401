// What the thunks that count and those that trace are both built from.
#ifndef CF_PASS_IR_RUNTIME_LINK_THUNK_PARTS_H
#define CF_PASS_IR_RUNTIME_LINK_THUNK_PARTS_H

#include "ir/common/own_code.h"

#include "llvm/IR/IRBuilder.h"

namespace cachefrag {

// A thunk's first argument, if it is a pointer, is passed as `nest`: in a register that holds none
// of the caller's own arguments, which can then stay where they are in its fast body.
inline llvm::Value *inSpareRegister(llvm::IRBuilderBase &builder, uint32_t number) {
  return builder.CreateIntToPtr(builder.getInt64(number), builder.getPtrTy());
}

inline llvm::Value *memberAddress(llvm::IRBuilderBase &builder, llvm::Value *object,
                                  size_t offsetBytes) {
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), object, offsetBytes);
}

// Volatile, since the runtime changes these behind the compiler's back, and their order matters.
inline llvm::Value *loadMember(llvm::IRBuilderBase &builder, llvm::Type *type, llvm::Value *object,
                               size_t offsetBytes) {
  return ours(builder.CreateLoad(type, memberAddress(builder, object, offsetBytes), true));
}

inline void storeMember(llvm::IRBuilderBase &builder, llvm::Value *value, llvm::Value *object,
                        size_t offsetBytes) {
  ours(builder.CreateStore(value, memberAddress(builder, object, offsetBytes), true));
}

// A thunk may be called from code that has no frame.
inline void realignStack(llvm::Function &thunk) { thunk.addFnAttr("stackrealign"); }

} // namespace cachefrag

#endif
