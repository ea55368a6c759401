// The differences between the supported versions of LLVM's API.
#ifndef CF_PASS_IR_COMMON_LLVM_VERSIONS_H
#define CF_PASS_IR_COMMON_LLVM_VERSIONS_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace cachefrag {

// Before LLVM 17 a preserve_most function also restores the register that holds its result.
constexpr bool PreserveMostCanReturn = LLVM_VERSION_MAJOR >= 17;

inline llvm::Attribute noCaptureAttribute(llvm::LLVMContext &context) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none());
#else
  return llvm::Attribute::get(context, llvm::Attribute::NoCapture);
#endif
}

inline void dropDebugRecords([[maybe_unused]] llvm::Instruction &instruction) {
#if LLVM_VERSION_MAJOR >= 19
  instruction.dropDbgRecords();
#endif
}

inline llvm::SCEVExpander makeExpander(llvm::ScalarEvolution &evolution) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::SCEVExpander(evolution, "cachefrag");
#else
  return llvm::SCEVExpander(evolution, evolution.getDataLayout(), "cachefrag");
#endif
}

} // namespace cachefrag

#endif
