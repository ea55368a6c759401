// Records what crosses the border to code that may have no facts: through calls, through variables
// that are defined elsewhere, and through functions whose address comes as data, as from dlsym.
// Each is a symbol, and only the whole program tells whether some unit defines it.
#ifndef CF_PASS_PINS_FLOWS_UNSEEN_H
#define CF_PASS_PINS_FLOWS_UNSEEN_H

#include "pins/flows/nodes.h"

namespace cachefrag::pins {

class Unseen {
public:
  explicit Unseen(Nodes &nodes) : nodes(nodes), facts(nodes.facts), context(facts.context) {}

  // The function is given a value of this type, or returns one. `flags` are cf_handed_flag.
  void addHanded(const clang::FunctionDecl *callee, clang::QualType type, unsigned flags = 0);
  // For each function that the unit defines.
  void addDefinition(const clang::FunctionDecl *function);
  // For each variable that the unit defines or uses.
  void addVariable(const clang::VarDecl *variable);
  void addCast(const clang::CastExpr *cast);

private:
  void addHanded(llvm::function_ref<uint32_t()> symbol, clang::QualType type, bool onlyIfComplete,
                 unsigned flags = 0);
  void addFunctionAsData(const clang::FunctionType *type, bool isDefined);

  Nodes &nodes;
  FactWriter &facts;
  const clang::ASTContext &context;
  llvm::DenseSet<std::pair<uint32_t, const void *>> handed;
  llvm::DenseSet<std::pair<const void *, unsigned>> known;
};

} // namespace cachefrag::pins

#endif
