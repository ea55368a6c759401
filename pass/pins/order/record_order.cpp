#include "pins/order/record_order.h"

#include "pins/order/positions.h"
#include "pins/order/sequences.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Writes the routines that stand for several functions, and for global variables.
class StandIns {
public:
  explicit StandIns(Routines &routines) : routines(routines) {}

  void addOverrider(const CXXMethodDecl *overrider, const CXXMethodDecl *method) {
    for (const CXXMethodDecl *overridden : method->overridden_methods()) {
      forward(routineName(CF_ROUTINE_VIRTUAL, overridden), overrider);
      addOverrider(overrider, overridden);
    }
  }

  void addAddressesIn(const Decl *owner) {
    // A global whose address is kept may be reached through any pointer.
    for (const VarDecl *variable : routines.usesIn(owner).exposed)
      if (isChangingGlobal(variable)) {
        all[globalRoutine(CF_ROUTINE_READ, variable)].own.reads = CF_PLACE_ANYWHERE;
        all[globalRoutine(CF_ROUTINE_WRITE, variable)].own.writes = CF_PLACE_ANYWHERE;
      }
    llvm::DenseSet<const Stmt *> called;
    auto visit = [&](const Stmt *statement) {
      if (const auto *call = dyn_cast<CallExpr>(statement))
        called.insert(call->getCallee()->IgnoreParenImpCasts());
      else if (const auto *conversion = dyn_cast<ExplicitCastExpr>(statement))
        addCast(conversion);
      else if (const auto *name = dyn_cast<DeclRefExpr>(statement); name && !called.contains(name))
        addPointee(dyn_cast<FunctionDecl>(name->getDecl()));
      return true;
    };
    if (const auto *variable = dyn_cast<VarDecl>(owner))
      forEachWithin(variable->getInit(), visit);
    else
      forEachWithin(cast<FunctionDecl>(owner), visit);
  }

  // A shared_ptr or a std::function comes to destroy, or to call, whatever it was built from.
  void addHeldBy(const CXXConstructorDecl *constructor) {
    const CXXRecordDecl *holder = constructor->getParent();
    if (!hidesContent(holder) || !constructor->getPrimaryTemplate())
      return;
    Effects &release = all[releaseRoutine(holder)];
    QualType content = firstTypeArgument(holder);
    bool isSharedPointer = !content.isNull() && !content->isFunctionType();
    addDestruction(release, content, false);
    for (const ParmVarDecl *parameter : constructor->parameters()) {
      QualType type = parameter->getType().getNonReferenceType();
      const auto *record = dyn_cast_or_null<CXXRecordDecl>(definitionOf(type));
      // The arguments of make_shared follow its tag, and are not held.
      if (identifierOf(record).contains("_tag"))
        break;
      addDestruction(release, type, true);
      if (isSharedPointer && type->isFunctionPointerType())
        release.invoke(pointerRoutine(type->getPointeeType()));
      else if (isSharedPointer && type->isPointerType())
        addDestruction(release, type->getPointeeType(), false);
      else if (isSharedPointer && record && !isInStandardLibrary(record))
        addDeleter(release, record);
    }
  }

  void write() {
    for (const auto &[name, effects] : all)
      if (!effects.isEmpty() || name.first == CF_ROUTINE_POINTER)
        routines.write(name, effects);
  }

private:
  void forward(RoutineName standIn, const FunctionDecl *function) {
    all[standIn].invoke(routineName(CF_ROUTINE_FUNCTION, function), {}, CF_INVOCATION_FORWARDS);
  }

  void addPointee(const FunctionDecl *function) {
    if (!function || hasThis(function))
      return;
    RoutineName pointer = pointerRoutine(function->getType());
    if (!isLibrary(function))
      return forward(pointer, function);
    Places arguments = (Places(CF_PLACE_FIRST) << CF_MAX_PLACE_ARGUMENTS) - CF_PLACE_FIRST;
    routines.addUnwrittenCall(all[pointer], {function, {}, false, {}}, arguments, 0);
    all[pointer].own.returns |= allocatesMemory(function) ? 0 : CF_PLACE_ANYWHERE;
  }

  // A pointer that is made by a cast may lead to a function of any type, or of none that is seen.
  void addCast(const ExplicitCastExpr *conversion) {
    QualType from = conversion->getSubExpr()->getType();
    if (!conversion->getType()->isFunctionPointerType() ||
        conversion->getCastKind() == CK_NullToPointer)
      return;
    RoutineName pointer = pointerRoutine(conversion->getType()->getPointeeType());
    if (from->isFunctionPointerType())
      all[pointer].invoke(pointerRoutine(from->getPointeeType()), {}, CF_INVOCATION_FORWARDS);
    else
      all[pointer].own.flags |= CF_EFFECT_UNSEEN;
  }

  void addDestruction(Effects &effects, QualType type, bool isExact) {
    if (std::optional<Invocation> destruction = destructionOf(type, isExact))
      routines.addUnwrittenCall(effects, *destruction, 0, 0);
  }

  void addDeleter(Effects &effects, const CXXRecordDecl *deleter) {
    auto name = deleter->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call);
    for (const NamedDecl *found : deleter->lookup(name))
      if (const auto *call = dyn_cast<FunctionDecl>(found))
        routines.addUnwrittenCall(effects, {call, {}, false, {}}, 0, 0);
      else
        effects.own.flags |= CF_EFFECT_UNSEEN;
  }

  Routines &routines;
  llvm::MapVector<RoutineName, Effects> all;
};

// Code that this program never runs counts too, since another may, such as its tests.
llvm::SetVector<const Decl *> findOwners(const UnitCode &code) {
  llvm::SetVector<const Decl *> owners;
  owners.insert(code.functions.begin(), code.functions.end());
  for (const Decl *declaration : code.declarations)
    if (const auto *function = dyn_cast<FunctionDecl>(declaration);
        function && function->doesThisDeclarationHaveABody() && function->getBody())
      owners.insert(function);
  owners.insert(code.globals.begin(), code.globals.end());
  return owners;
}

// Whether another unit may call it without having its body.
bool isCallableElsewhere(const FunctionDecl *function) {
  GVALinkage linkage = function->getASTContext().GetGVALinkageForFunction(function);
  return linkage == GVA_StrongExternal || linkage == GVA_StrongODR;
}

} // namespace

void recordOrder(FactWriter &facts, const UnitCode &code) {
  llvm::SetVector<const Decl *> owners = findOwners(code);
  Routines routines(facts);
  StandIns standIns(routines);
  for (const Decl *owner : owners) {
    standIns.addAddressesIn(owner);
    recordLists(routines, owner);
    const auto *function = dyn_cast<FunctionDecl>(owner);
    if (!function)
      continue;
    recordMemberFunction(routines, function);
    if (const auto *method = dyn_cast<CXXMethodDecl>(function))
      standIns.addOverrider(method, method);
    if (isCallableElsewhere(function))
      routines.want(function);
  }
  for (const FunctionDecl *function : code.standardFunctions)
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      standIns.addHeldBy(constructor);
  standIns.write();
  routines.finish();
  pinPositions(facts, code, owners.getArrayRef());
}

} // namespace cachefrag::pins
