// Walks the unit once, and hands each construct to the rules that concern it.
#include "frontend/pins.h"

#include "frontend/pins/declarations.h"
#include "frontend/pins/overlays.h"
#include "frontend/pins/walker.h"
#include "clang/Basic/Diagnostic.h"

using namespace clang;

namespace cachefrag {
namespace pins {
namespace {

class Finder : public Walker {
public:
  explicit Finder(PinSet &pins) : Walker(pins.layouts), pins(pins) {}

  void finish() { pinMacroHeaders(pins, records); }

private:
  void visitDeclaration(const Decl *declaration) override {
    const auto *record = dyn_cast<RecordDecl>(declaration);
    if (record && record->isCompleteDefinition() && !record->isLambda()) {
      records.push_back(record);
      pinDeclaration(pins, record);
    }
  }

  void visitStatement(const Stmt *statement, const Position &) override {
    const auto *cast = dyn_cast<CastExpr>(statement);
    if (!cast || cast->getCastKind() != CK_BitCast)
      return;
    QualType from = cast->getSubExpr()->getType()->getPointeeType();
    QualType to = cast->getType()->getPointeeType();
    if (definitionOf(from) && definitionOf(to))
      keepCommonStart(pins, from, to, "cast to or from", cast->getExprLoc());
  }

  PinSet &pins;
  std::vector<const RecordDecl *> records;
};

} // namespace
} // namespace pins

std::vector<Pin> findPins(ASTContext &context) {
  // Records that failed to compile have no layout.
  if (context.getDiagnostics().hasUncompilableErrorOccurred())
    return {};
  pins::PinSet found(context);
  pins::Finder finder(found);
  finder.walk(context.getTranslationUnitDecl());
  finder.finish();
  return found.take();
}

} // namespace cachefrag
