// Walks the unit once, and hands each construct to the rules that concern it.
#include "frontend/pins/pins.h"

#include "frontend/pins/byte_uses.h"
#include "frontend/pins/casts.h"
#include "frontend/pins/declarations.h"
#include "frontend/pins/inheritance.h"
#include "frontend/pins/offsets.h"
#include "frontend/pins/walker.h"
#include "records/record_description.h"
#include "clang/Basic/Diagnostic.h"

using namespace clang;

namespace cachefrag {
namespace old_pins {
namespace {

class Finder : public Walker {
public:
  explicit Finder(PinSet &pins)
      : Walker(pins.layouts), pins(pins), flow(pins.layouts), casts(pins, flow), bytes(pins, flow),
        inheritance(pins) {}

  // Of two pins on the same members the first is kept, so the most telling reasons come first.
  void finish() {
    flow.solve();
    bytes.finish();
    casts.finish();
    inheritance.finish(records);
    pinMacroHeaders(pins, records);
  }

private:
  void visitDeclaration(const Decl *declaration) override {
    const auto *record = dyn_cast<RecordDecl>(declaration);
    if (record && record->isCompleteDefinition() && !record->isLambda()) {
      records.push_back(record);
      pinDeclaration(pins, record);
    }
    flow.visitDeclaration(declaration);
  }

  void visitStatement(const Stmt *statement, const Position &position) override {
    if (const auto *member = dyn_cast<MemberExpr>(statement))
      if (const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl()))
        pins.keepIfInSystemHeader(owningRecord(field));
    if (std::optional<Call> call = Call::of(statement, pins.layouts)) {
      flow.visitCall(*call);
      inheritance.visitCall(*call);
      bytes.visitCall(*call, position);
      return;
    }
    flow.visitStatement(statement, position);
    casts.visitStatement(statement, position);
    inheritance.visitStatement(statement, position);
    bytes.visitStatement(statement, position);
    pinOffsetArithmetic(pins, statement, position);
  }

  PinSet &pins;
  PointerFlow flow;
  CastRules casts;
  ByteRules bytes;
  InheritanceRules inheritance;
  std::vector<const RecordDecl *> records;
};

} // namespace
} // namespace old_pins

std::vector<Pin> findPins(ASTContext &context) {
  // Records that failed to compile have no layout.
  DiagnosticsEngine &diagnostics = context.getDiagnostics();
  if (diagnostics.hasUncompilableErrorOccurred())
    return {};
  // Laying out a record that the program never uses would add warnings, as from -Wpadded.
  bool wasSuppressed = diagnostics.getSuppressAllDiagnostics();
  diagnostics.setSuppressAllDiagnostics(true);
  old_pins::PinSet found(context);
  old_pins::Finder finder(found);
  finder.walk(context.getTranslationUnitDecl());
  finder.finish();
  diagnostics.setSuppressAllDiagnostics(wasSuppressed);
  return found.take();
}

} // namespace cachefrag
