#include "pins/order/calls.h"

#include "records/clang_versions.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cachefrag::pins {

bool hasThis(const FunctionDecl *function) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(function);
#if CLANG_VERSION_MAJOR >= 18
  return method && method->isImplicitObjectMemberFunction();
#else
  return method && method->isInstance();
#endif
}

bool Invocation::isObject(size_t index) const { return index == 0 && hasThis(callee); }

QualType Invocation::parameterType(size_t index) const {
  if (isObject(index))
    return callee->getASTContext().getLValueReferenceType(
        cast<CXXMethodDecl>(callee)->getThisType()->getPointeeType());
  size_t parameter = index - hasThis(callee);
  return callee && parameter < callee->getNumParams() ? callee->getParamDecl(parameter)->getType()
                                                      : arguments[index]->getType();
}

std::optional<Invocation> invocationOf(const Stmt *statement) {
  Invocation found;
  if (const auto *construction = dyn_cast<CXXConstructExpr>(statement)) {
    found.callee = construction->getConstructor();
    found.arguments.push_back(nullptr);
    llvm::append_range(found.arguments, construction->arguments());
    return found;
  }
  const auto *call = dyn_cast<CallExpr>(statement);
  if (!call || isa<CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens()))
    return std::nullopt;
  found.callee = call->getDirectCallee();
  if (!found.callee)
    found.pointedFunction = call->getCallee()->getType()->getPointeeType();
  if (const auto *onObject = dyn_cast<CXXMemberCallExpr>(call))
    found.arguments.push_back(onObject->getImplicitObjectArgument());
  llvm::append_range(found.arguments, call->arguments());
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(found.callee);
  if (method && method->isStatic() && isa<CXXOperatorCallExpr>(call))
    found.arguments.erase(found.arguments.begin());
  const auto *member = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParens());
  found.isVirtual = method && method->isVirtual() && !(member && member->hasQualifier());
  return found;
}

std::optional<Invocation> destructionOf(QualType type, bool isExact) {
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(
      type.isNull() ? nullptr : definitionOf(QualType(type->getBaseElementTypeUnsafe(), 0)));
  const CXXDestructorDecl *destructor =
      record && !record->hasTrivialDestructor() ? record->getDestructor() : nullptr;
  if (!destructor)
    return std::nullopt;
  return Invocation{destructor, {}, !isExact && destructor->isVirtual(), {nullptr}};
}

void forEachInvocation(const Stmt *statement, InvocationVisitor visit) {
  auto visitIfAny = [&](const std::optional<Invocation> &invocation) {
    if (invocation)
      visit(*invocation);
  };
  visitIfAny(invocationOf(statement));
  if (const auto *temporary = dyn_cast<CXXBindTemporaryExpr>(statement)) {
    visitIfAny(destructionOf(temporary->getType()));
  } else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(statement)) {
    visit({inherited->getConstructor(), {}, false, {nullptr}});
  } else if (const auto *allocation = dyn_cast<CXXNewExpr>(statement)) {
    Invocation allocator{allocation->getOperatorNew(), {}, false, {nullptr}};
    llvm::append_range(allocator.arguments, allocation->placement_arguments());
    if (allocator.callee)
      visit(allocator);
  } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(statement)) {
    if (std::optional<Invocation> destruction = destructionOf(deletion->getDestroyedType(), false))
      visit({destruction->callee, {}, destruction->isVirtual, {deletion->getArgument()}});
    if (deletion->getOperatorDelete())
      visit({deletion->getOperatorDelete(), {}, false, {deletion->getArgument()}});
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls()) {
      const auto *variable = dyn_cast<VarDecl>(declaration);
      if (variable && variable->hasLocalStorage())
        visitIfAny(destructionOf(variable->getType()));
      if (const auto *cleanup = declaration->getAttr<CleanupAttr>())
        visit({cleanup->getFunctionDecl(), {}, false, {}});
    }
  }
}

void forEachPartDestroyed(const FunctionDecl *function, InvocationVisitor visit) {
  const auto *destructor = dyn_cast<CXXDestructorDecl>(function);
  if (!destructor || destructor->getParent()->isUnion())
    return;
  SmallVector<QualType> parts;
  for (const CXXBaseSpecifier &base : destructor->getParent()->bases())
    parts.push_back(base.getType());
  for (const FieldDecl *field : destructor->getParent()->fields())
    parts.push_back(field->getType());
  for (QualType part : parts)
    if (std::optional<Invocation> destruction = destructionOf(part))
      visit(*destruction);
}

} // namespace cachefrag::pins
