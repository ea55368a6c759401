#include "pins/flows/flows.h"

#include "pins/flows/expressions.h"

using namespace clang;

namespace cachefrag::pins {

void addFlows(FactWriter &facts, const UnitCode &code) {
  Nodes nodes(facts);
  Unseen unseen(nodes);
  Expressions expressions(nodes, unseen);
  for (const Decl *declaration : code.declarations)
    if (const auto *variable = dyn_cast<VarDecl>(declaration);
        variable && variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly)
      unseen.addVariable(variable);
  for (const FunctionDecl *function : code.functions)
    expressions.addFunction(function);
  for (const VarDecl *global : code.globals)
    expressions.addGlobal(global);
  nodes.finish();
}

} // namespace cachefrag::pins
