// A Clang plugin that takes one unit for a whole program and gives each pin as a remark on its
// line, so that `-verify` can check that the program has exactly the pins that its comments list.
#include "pins/collect_facts.h"
#include "records/record_description.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

#include <set>

extern "C" {
#include "pins/pins.h"
}

using namespace clang;

namespace {

// Such as "node[..next]", "node[a..b]", "node[a<b]", "node[last tail]" or "node[|pad|]". A doubt
// has a question mark after it.
std::string describe(const cachefrag::RecordDescription &record, const cf_found_pin &pin) {
  const std::string &first = record.members[pin.first].name;
  const std::string &last = record.members[pin.last].name;
  std::string members = first + ".." + last;
  if (pin.kind == CF_PIN_PREFIX)
    members = pin.last + 1 == record.members.size() ? "all" : ".." + last;
  else if (pin.kind == CF_PIN_ORDER)
    members = first + "<" + last;
  else if (pin.kind == CF_PIN_LAST)
    members = "last " + last;
  else if (pin.kind == CF_PIN_BARRIER)
    members = "|" + first + "|";
  else if (pin.kind == CF_PIN_SIZE)
    members = "size";
  return record.name + "[" + members + "]" + (pin.cause.is_doubt ? "?" : "");
}

// By a prefix that is longer, or as long and came first.
bool isImplied(ArrayRef<cf_found_pin> pins, const cf_found_pin &pin) {
  return llvm::any_of(pins, [&](const cf_found_pin &other) {
    return other.struct_id == pin.struct_id && other.kind == CF_PIN_PREFIX &&
           (other.last > pin.last ||
            (other.last == pin.last && (pin.kind != CF_PIN_PREFIX || &other < &pin)));
  });
}

class Consumer : public ASTConsumer, public RecursiveASTVisitor<Consumer> {
public:
  static bool shouldVisitTemplateInstantiations() { return true; }

  bool VisitRecordDecl(const RecordDecl *record) { // NOLINT(readability-identifier-naming)
    if (cachefrag::isDescribable(record)) {
      cachefrag::RecordDescription description = cachefrag::describeRecord(record);
      records[description.id] = description;
    }
    return true;
  }

private:
  void HandleTranslationUnit(ASTContext &context) override {
    std::string bytes = cachefrag::collectFacts(context);
    cf_facts facts{reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()};
    cf_arena arena{};
    cf_found_pins found = cf_find_pins(&arena, &facts, 1);
    TraverseDecl(context.getTranslationUnitDecl());

    DiagnosticsEngine &diagnostics = context.getDiagnostics();
    unsigned remark = diagnostics.getCustomDiagID(DiagnosticsEngine::Remark, "%0: %1");
    const SourceManager &sources = context.getSourceManager();
    ArrayRef pins(found.pins, found.count);
    std::set<std::string> shown;
    for (const cf_found_pin &pin : pins) {
      auto record = records.find(pin.struct_id);
      if (record == records.end() || record->second.flags & CF_STRUCT_SYSTEM ||
          isImplied(pins, pin))
        continue;
      std::string text = describe(record->second, pin);
      if (shown.insert(text).second)
        diagnostics.Report(sources.translateLineCol(sources.getMainFileID(), pin.cause.line, 1),
                           remark)
            << text << pin.cause.reason;
    }
    cf_arena_release(&arena);
  }

  std::map<uint64_t, cachefrag::RecordDescription> records;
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
