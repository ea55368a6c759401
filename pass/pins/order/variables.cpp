#include "pins/order/variables.h"

using namespace clang;

namespace cachefrag::pins {

const ValueDecl *namedVariable(const Expr *place) {
  place = place->IgnoreParenImpCasts();
  if (const auto *reference = dyn_cast<DeclRefExpr>(place))
    return reference->getDecl();
  const auto *member = dyn_cast<MemberExpr>(place);
  return member && (isa<VarDecl>(member->getMemberDecl()) ||
                    isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
             ? member->getMemberDecl()
             : nullptr;
}

VariableUses::VariableUses(const Decl *owner) : owner(owner) {
  auto scan = [&](const Stmt *statement) {
    visit(statement);
    return !isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement);
  };
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(owner))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      assign(initializer->getMember(), initializer->getInit());
  if (const auto *function = dyn_cast<FunctionDecl>(owner))
    forEachWithin(function, scan);
  else if (const auto *variable = dyn_cast<VarDecl>(owner))
    forEachWithin(variable->getInit(), scan);
}

void VariableUses::assign(const ValueDecl *variable, const Expr *value) {
  if (!variable || !value ||
      !(variable->getType()->isReferenceType() || isPointerLike(variable->getType())))
    return;
  // A member that is only ever null here is set by another function.
  if (const auto *preset = dyn_cast<CXXDefaultInitExpr>(value))
    value = preset->getExpr();
  const auto *braces = dyn_cast<InitListExpr>(value);
  if (!isa<FieldDecl>(variable) ||
      !(isa<ImplicitValueInitExpr>(value) || (braces && !braces->getNumInits()) ||
        value->IgnoreParenCasts()->isNullPointerConstant(variable->getASTContext(),
                                                         Expr::NPC_ValueDependentIsNotNull)))
    values[variable].push_back(value);
}

// `mayRedirect` says that a pointer at the place may be given a value that is not seen.
void VariableUses::markDirect(const Expr *place, bool mayRedirect) {
  while (place) {
    place = place->IgnoreParens();
    const auto *member = dyn_cast<MemberExpr>(place);
    const auto *unary = dyn_cast<UnaryOperator>(place);
    if (const auto *conversion = dyn_cast<CastExpr>(place)) {
      place = conversion->getCastKind() == CK_LValueToRValue ? nullptr : conversion->getSubExpr();
    } else if (const auto *full = dyn_cast<FullExpr>(place)) {
      place = full->getSubExpr();
    } else if (member && isa<FieldDecl>(member->getMemberDecl())) {
      place = member->getBase();
    } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(place)) {
      place = element->getBase();
    } else if (unary && unary->getOpcode() == UO_AddrOf) {
      place = unary->getSubExpr();
    } else {
      return markRoot(place, mayRedirect);
    }
  }
}

// A reference that the library returns stands for the arguments.
void VariableUses::markRoot(const Expr *place, bool mayRedirect) {
  std::optional<Invocation> call = place->isGLValue() ? invocationOf(place) : std::nullopt;
  if (call && isLibrary(call->callee))
    for (size_t index = 0; index < call->arguments.size(); index++)
      if (!forwardsArgument(*call, index))
        markDirect(call->arguments[index], mayRedirect || changesArgument(*call, index));
  if (!mayRedirect || !place->getType()->isPointerType())
    directUses.insert(place);
}

void VariableUses::markFreed(const Expr *pointer) {
  pointer = pointer->IgnoreParenCasts();
  freed.insert(pointer);
  if (const auto *member = dyn_cast<MemberExpr>(pointer))
    freed.insert(member->getMemberDecl());
  else if (const ValueDecl *variable = namedVariable(pointer))
    freed.insert(variable);
}

void VariableUses::visitLibraryCall(const Expr *expression, const Invocation &call) {
  if (freesMemory(call.callee) && !call.arguments.empty())
    markFreed(call.arguments[0]);
  if (call.callee->getOverloadedOperator() == OO_Equal && call.arguments.size() == 2)
    assign(namedVariable(call.arguments[0]), call.arguments[1]);
  // A result that holds an address passes it on, as does a lock.
  bool keepsAddress =
      expression->isGLValue() || isPointerLike(expression->getType()) || hiddenEffects(call).writes;
  for (size_t index = 0; index < call.arguments.size(); index++) {
    const Expr *argument = call.arguments[index];
    if (!argument || forwardsArgument(call, index))
      continue;
    bool isAddress = argument->isPRValue() && argument->getType()->isPointerType();
    if (argument->getType()->isRecordType() && isPointerLike(argument->getType()))
      markDirect(argument);
    else if (!keepsAddress && (!isAddress || call.callee->isExternC()))
      markDirect(argument, isAddress || changesArgument(call, index));
  }
}

void VariableUses::visit(const Stmt *statement) {
  const auto *conversion = dyn_cast<CastExpr>(statement);
  const auto *binary = dyn_cast<BinaryOperator>(statement);
  const auto *unary = dyn_cast<UnaryOperator>(statement);
  if (conversion && conversion->getCastKind() == CK_LValueToRValue) {
    markDirect(conversion->getSubExpr());
  } else if (binary && binary->isAssignmentOp()) {
    markDirect(binary->getLHS());
    if (binary->getOpcode() == BO_Assign)
      assign(namedVariable(binary->getLHS()), binary->getRHS());
  } else if (unary && unary->isIncrementDecrementOp()) {
    markDirect(unary->getSubExpr());
  } else if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    for (const Stmt *discarded : block->body())
      markDirect(dyn_cast<Expr>(discarded));
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        assign(variable, variable->getInit());
  } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(statement)) {
    markFreed(deletion->getArgument());
  } else if (isa<DeclRefExpr, MemberExpr>(statement)) {
    const auto *variable = dyn_cast_or_null<VarDecl>(namedVariable(cast<Expr>(statement)));
    if (variable && !directUses.contains(cast<Expr>(statement)))
      exposed.insert(variable->getCanonicalDecl());
  } else if (std::optional<Invocation> call = invocationOf(statement);
             call && isLibrary(call->callee)) {
    visitLibraryCall(cast<Expr>(statement), *call);
  }
}

} // namespace cachefrag::pins
