#include "ir/ir.h"

#include "ir/intake/allocation_marks.h"
#include "ir/intake/field_tags.h"
#include "ir/intake/intake.h"
#include "ir/intake/loop_markers.h"
#include "ir/intake/marker_merging.h"
#include "ir/lowering.h"

#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace cachefrag {
namespace {

// A pass from a function that returns whether it changed anything.
template <typename Unit> class Step : public PassInfoMixin<Step<Unit>> {
public:
  using Body = std::function<bool(Unit &, AnalysisManager<Unit> &)>;

  explicit Step(Body body, PreservedAnalyses preservedOnChange = PreservedAnalyses::none())
      : body(std::move(body)), preservedOnChange(std::move(preservedOnChange)) {}

  PreservedAnalyses run(Unit &unit, AnalysisManager<Unit> &analyses) {
    return body(unit, analyses) ? preservedOnChange : PreservedAnalyses::all();
  }

  static bool isRequired() { return true; }

private:
  Body body;
  PreservedAnalyses preservedOnChange;
};

} // namespace

void registerSteps(PassBuilder &builder) {
  auto session = std::make_shared<std::optional<Session>>();
  Step<Module> intake([session](Module &module, auto &) {
    *session = takeHandoff(module);
    return session->has_value();
  });
  Step<Function> mergeMarkers(
      [session](Function &function, auto &) {
        if (!*session)
          return false;
        bool isChanged = (*session)->samples && dropMarkersOnLocals(function);
        isChanged |= (*session)->samples && dropMarkersOnUnreadBlocks(function);
        return mergeCountMarkers(function, **session) || isChanged;
      },
      PreservedAnalyses::allInSet<CFGAnalyses>());
  Step<Function> clearLoops([session](Function &function, FunctionAnalysisManager &analyses) {
    if (!*session)
      return false;
    bool isChanged = mergeCountMarkers(function, **session);
    isChanged |= (*session)->samples && mergeObjectMarkers(function);
    return moveMarkersOutOfLoops(function, analyses, **session) || isChanged;
  });
  Step<Module> lower([session](Module &module, auto &) {
    std::optional<Session> finished = std::exchange(*session, std::nullopt);
    if (finished)
      lowerModule(module, *finished);
    return finished.has_value();
  });

  builder.registerPipelineStartEPCallback(
      [=](ModulePassManager &passes, auto...) { passes.addPass(Step(intake)); });
  builder.registerCGSCCOptimizerLateEPCallback([=](CGSCCPassManager &passes, auto...) {
    passes.addPass(createCGSCCToFunctionPassAdaptor(Step(mergeMarkers)));
  });
  builder.registerPeepholeEPCallback(
      [=](FunctionPassManager &passes, auto...) { passes.addPass(Step(mergeMarkers)); });
  builder.registerVectorizerStartEPCallback(
      [=](FunctionPassManager &passes, auto...) { passes.addPass(Step(clearLoops)); });
  builder.registerOptimizerLastEPCallback([=](ModulePassManager &passes, auto...) {
    // ThinLTO vectorises only after the link, and so has not cleared its loops of markers yet.
    passes.addPass(createModuleToFunctionPassAdaptor(Step(clearLoops)));
    passes.addPass(Step(lower));
  });
}

} // namespace cachefrag

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "cachefrag", LLVM_VERSION_STRING, cachefrag::registerSteps};
}
