#include "pins/collect_facts.h"

#include "pins/facts/facts.h"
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
  pins::recordOrder(facts, code);
  diagnostics.setSuppressAllDiagnostics(wasSuppressed);
  return facts.finish();
}

} // namespace cachefrag
