// A Clang plugin that gives each pin as a remark on its line, so that `-verify` can check that a
// program has exactly the pins that its comments list.
#include "frontend/pins/pins.h"
#include "records/record_description.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/Diagnostic.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

// Such as "node[..next]", "node[a..b]", "node[a<b]", "node[last tail]" or "node[|pad|]".
std::string describe(const cachefrag::Pin &pin) {
  cachefrag::RecordDescription record = cachefrag::describeRecord(pin.record);
  auto name = [&](const FieldDecl *field) {
    return field ? record.members[record.memberIndex(field)].name : "";
  };
  std::string members = name(pin.first) + ".." + name(pin.last);
  if (pin.kind == CF_PIN_PREFIX && !pin.last)
    members = "all";
  else if (pin.kind == CF_PIN_ORDER)
    members = name(pin.first) + "<" + name(pin.last);
  else if (pin.kind == CF_PIN_LAST)
    members = "last " + name(pin.last);
  else if (pin.kind == CF_PIN_BARRIER)
    members = "|" + name(pin.first) + "|";
  return record.name + "[" + members + "]: " + pin.reason;
}

class Consumer : public ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    DiagnosticsEngine &diagnostics = context.getDiagnostics();
    unsigned remark = diagnostics.getCustomDiagID(DiagnosticsEngine::Remark, "%0");
    for (const cachefrag::Pin &pin : cachefrag::findPins(context)) {
      std::string text = describe(pin); // may itself use the diagnostics engine
      diagnostics.Report(pin.location, remark) << text;
    }
  }
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<Consumer>();
  }
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> registration("show-pins", "Shows cachefrag's pins");

} // namespace
