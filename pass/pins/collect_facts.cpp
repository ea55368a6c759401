#include "pins/collect_facts.h"

#include "pins/declarations/declarations.h"
#include "pins/flows/flows.h"
#include "pins/order/record_order.h"

using namespace clang;

namespace cachefrag {

std::string collectFacts(ASTContext &context) {
  // Records that failed to compile have no layout.
  DiagnosticsEngine &diagnostics = context.getDiagnostics();
  if (diagnostics.hasUncompilableErrorOccurred())
    return {};
  // Laying out a record that the program never uses would add warnings, as from -Wpadded.
  bool wasSuppressed = diagnostics.getSuppressAllDiagnostics();
  diagnostics.setSuppressAllDiagnostics(true);
  pins::FactWriter facts(context);
  pins::UnitCode code = pins::findCode(context);
  pins::addDeclaredPins(facts, code);
  pins::addFlows(facts, code);
  pins::recordOrder(facts, code);
  diagnostics.setSuppressAllDiagnostics(wasSuppressed);
  return facts.finish();
}

} // namespace cachefrag
