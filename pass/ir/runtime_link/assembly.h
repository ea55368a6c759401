// What the files for the processors share.
#ifndef CF_PASS_IR_RUNTIME_LINK_ASSEMBLY_H
#define CF_PASS_IR_RUNTIME_LINK_ASSEMBLY_H

#include "ir/common/own_code.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

namespace cachefrag {

constexpr llvm::StringLiteral ThreadStateName = "__cachefrag_thread";

// Assembly that no optimiser moves or deletes.
inline llvm::CallInst *emitAssembly(llvm::IRBuilderBase &builder, llvm::Type *result,
                                    llvm::StringRef text, llvm::StringRef constraints,
                                    llvm::ArrayRef<llvm::Value *> operands) {
  llvm::SmallVector<llvm::Type *> types(
      llvm::map_range(operands, [](llvm::Value *value) { return value->getType(); }));
  auto *assembly = llvm::InlineAsm::get(llvm::FunctionType::get(result, types, false), text,
                                        constraints, /*hasSideEffects=*/true);
  llvm::CallInst *call = ours(builder.CreateCall(assembly, operands));
  call->setDoesNotThrow();
  return call;
}

// Those that are to be bound when the program is loaded.
inline llvm::SmallVector<llvm::CallInst *> callsOfRuntime(llvm::Module &module) {
  llvm::SmallVector<llvm::CallInst *> calls;
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(llvm::Attribute::NonLazyBind) &&
        function.getName().starts_with("__cachefrag_"))
      for (llvm::User *user : function.users())
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(user);
            call && call->getCalledOperand() == &function)
          calls.push_back(call);
  return calls;
}

} // namespace cachefrag

#endif
