#include "ir/intake/intake.h"

#include "handoff.h"
#include "ir/common/markers.h"
#include "ir/intake/allocation_marks.h"
#include "ir/intake/field_tags.h"
#include "ir/intake/marker_merging.h"
#include "ir/intake/unannotated_uses.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/ModRef.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cachefrag {
namespace {

std::optional<Session> takeTables(Module &module) {
  auto [before, rest] = StringRef(module.getModuleInlineAsm()).split(handoff::TablesBegin);
  auto [payload, after] = rest.split(handoff::TablesEnd);
  std::vector<char> bytes;
  if (payload.size() < 2 || errorToBool(decodeBase64(payload.drop_front(2), bytes)))
    return std::nullopt;
  Session session;
  session.samples = payload[0] == handoff::SamplingMode;
  session.goesStraightToCodeGen = payload[1] == handoff::StraightRoute;
  session.frontend = UnitTables::parse({bytes.data(), bytes.size()});
  module.setModuleInlineAsm((before + after).str());
  return session;
}

bool isMarkFunction(const Function *function) {
  return function && (function->getName() == handoff::MarkFunction ||
                      function->getName() == handoff::MangledMarkFunction);
}

std::optional<uint32_t> markedRun(Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (call && isMarkFunction(call->getCalledFunction()))
    return cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
  StringRef text = annotationText(instruction, Intrinsic::var_annotation);
  uint32_t run = 0;
  if (!text.consume_front(handoff::MarkAnnotation) || text.getAsInteger(10, run))
    return std::nullopt;
  return run;
}

void replaceMarks(Function &function, Session &session, FieldTagger &tagger) {
  SmallVector<Mark> marks;
  for (Instruction &instruction : instructions(function))
    if (std::optional<uint32_t> run = markedRun(instruction))
      marks.emplace_back(&instruction, *run);
  if (session.samples)
    nameUnannotatedUses(marks, session, tagger);
  for (auto [mark, run] : marks) {
    if (run == handoff::IgnoredFunction) {
      function.addFnAttr(IgnoredAttribute);
    } else {
      IRBuilder<> builder(mark);
      CountMarker::create(builder, session.markGroups.size(), builder.getInt64(1));
      session.markGroups.push_back({run});
    }
    eraseMark(mark);
  }
  mergeCountMarkers(function, session);
}

void eraseLeftovers(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (isMarkFunction(&function) || isAllocationMarkFunction(function))
      function.eraseFromParent();
  for (GlobalVariable &text : make_early_inc_range(module.globals()))
    if (text.getSection() == "llvm.metadata" && text.hasPrivateLinkage() && text.use_empty())
      text.eraseFromParent();
}

// Two calls of a `pure` or `const` function would be merged, and their counts with them.
void keepCallsOfPureFunctions(Module &module) {
  TargetLibraryInfoImpl knownFunctions{Triple(module.getTargetTriple())};
  TargetLibraryInfo library(knownFunctions);
  auto mayCount = [&](const Function *callee) {
    if (!callee || !callee->isDeclaration())
      return true;
    StringRef name = callee->getName();
    bool isReserved = name.starts_with("__") || name.starts_with("pthread_") ||
                      name.starts_with("_ZNSt") || name.starts_with("_ZNKSt");
    LibFunc known{};
    return !callee->isIntrinsic() && !isReserved && !library.getLibFunc(*callee, known);
  };
  auto widen = [](auto &holder) {
    if (holder.onlyReadsMemory())
      holder.setMemoryEffects(holder.getMemoryEffects() | MemoryEffects::inaccessibleMemOnly());
  };
  for (Function &function : module) {
    if (mayCount(&function))
      widen(function);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && !call->isInlineAsm() && mayCount(call->getCalledFunction()))
        widen(*call);
  }
}

} // namespace

std::optional<Session> takeHandoff(Module &module) {
  std::optional<Session> session = takeTables(module);
  if (!session)
    return std::nullopt;
  FieldTagger tagger(module, *session);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    replaceAllocationMarks(function);
    replaceMarks(function, *session, tagger);
    tagger.consumeAnnotations(function);
    if (session->samples && function.getSubprogram())
      session->symbolNames[function.getSubprogram()] = function.getName().str();
  }
  eraseLeftovers(module);
  keepCallsOfPureFunctions(module);
  return session;
}

} // namespace cachefrag
