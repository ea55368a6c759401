// The LLVM half of the plugin: where in the pipeline each step runs. The last one runs before any
// link-time optimisation, so the linker needs no plugin.
#include "ir/field_tags.h"
#include "ir/intake.h"
#include "ir/loop_markers.h"
#include "ir/lowering.h"
#include "ir/marker_merging.h"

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

  explicit Step(Body body, PreservedAnalyses unharmed = PreservedAnalyses::none())
      : body(std::move(body)), unharmed(std::move(unharmed)) {}

  PreservedAnalyses run(Unit &unit, AnalysisManager<Unit> &analyses) {
    return body(unit, analyses) ? unharmed : PreservedAnalyses::all();
  }

  static bool isRequired() { return true; }

private:
  Body body;
  PreservedAnalyses unharmed; // by a change
};

void registerSteps(PassBuilder &builder) {
  auto session = std::make_shared<std::optional<Session>>();
  Step<Module> takeIn([session](Module &module, auto &) {
    *session = takeHandoff(module);
    return session->has_value();
  });
  Step<Function> tidy(
      [session](Function &function, auto &) {
        if (!*session)
          return false;
        bool isChanged = (*session)->samples && dropMarkersOnLocals(function);
        return mergeCountMarkers(function, **session) || isChanged;
      },
      PreservedAnalyses::allInSet<CFGAnalyses>());
  Step<Function> freeLoops([session](Function &function, FunctionAnalysisManager &analyses) {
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
      [=](ModulePassManager &passes, auto...) { passes.addPass(Step(takeIn)); });
  builder.registerCGSCCOptimizerLateEPCallback([=](CGSCCPassManager &passes, auto...) {
    passes.addPass(createCGSCCToFunctionPassAdaptor(Step(tidy)));
  });
  builder.registerPeepholeEPCallback(
      [=](FunctionPassManager &passes, auto...) { passes.addPass(Step(tidy)); });
  builder.registerVectorizerStartEPCallback(
      [=](FunctionPassManager &passes, auto...) { passes.addPass(Step(freeLoops)); });
  builder.registerOptimizerLastEPCallback([=](ModulePassManager &passes, auto...) {
    // ThinLTO vectorises only after the link, and so has not freed its loops yet.
    passes.addPass(createModuleToFunctionPassAdaptor(Step(freeLoops)));
    passes.addPass(Step(lower));
  });
}

} // namespace
} // namespace cachefrag

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "cachefrag", LLVM_VERSION_STRING, cachefrag::registerSteps};
}
