#include "pins/flows/flows.h"

#include "pins/flows/expressions.h"

using namespace clang;

namespace cachefrag::pins {

void addFlows(FactWriter &facts, const UnitCode &code) {
  Nodes nodes(facts);
  Expressions expressions(nodes);
  for (const FunctionDecl *function : code.functions)
    expressions.addFunction(function);
  for (const VarDecl *global : code.globals)
    expressions.addGlobal(global);
  nodes.finish();
}

} // namespace cachefrag::pins
