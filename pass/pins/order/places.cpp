#include "pins/order/places.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Past the last bit, places share bits again, which only adds pins.
constexpr unsigned FirstNamedBit = 3, NamedBitCount = 61;
// Deeper expressions may lead anywhere, and deeper types hold anything.
constexpr unsigned MaxExpressionDepth = 100, MaxTypeDepth = 6;

unsigned bitOfPlace(size_t index) { return FirstNamedBit + index % NamedBitCount; }

// Whether an object of one type may be, or own, an object of the other.
bool mayHold(QualType outer, QualType inner, unsigned depth = 0) {
  outer = plainType(QualType(outer->getBaseElementTypeUnsafe(), 0));
  inner = plainType(QualType(inner->getBaseElementTypeUnsafe(), 0));
  const RecordDecl *record = definitionOf(outer);
  if (outer == inner || outer->isIncompleteType() || depth > MaxTypeDepth ||
      (outer->isIntegerType() && inner->isIntegerType() && isByte(outer) == isByte(inner)))
    return true;
  if (!record)
    return false;
  auto holds = [&](QualType part) { return mayHold(part, inner, depth + 1); };
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  if (derived && llvm::any_of(derived->bases(), [&](auto &base) { return holds(base.getType()); }))
    return true;
  const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
  if (instance && isInStandardLibrary(record))
    return llvm::any_of(instance->getTemplateArgs().asArray(), [&](auto &argument) {
      return argument.getKind() == TemplateArgument::Pack ||
             (argument.getKind() == TemplateArgument::Type && holds(argument.getAsType()));
    });
  return (derived && derived->isPolymorphic() && !isInStandardLibrary(record)) ||
         llvm::any_of(record->fields(), [&](auto *field) { return holds(field->getType()); });
}

// Nobody else may use what a function is given to move from.
bool isGivenAway(const NamedPlaces::Place &place) {
  const auto *parameter = dyn_cast_or_null<ParmVarDecl>(place.root);
  return parameter && parameter->getType()->isRValueReferenceType();
}

bool mayOverlap(const NamedPlaces::Place &one, const NamedPlaces::Place &other) {
  if (one.root == other.root && one.isPointee == other.isPointee) {
    auto [left, right] =
        std::mismatch(one.path.rbegin(), one.path.rend(), other.path.rbegin(), other.path.rend());
    return left == one.path.rend() || right == other.path.rend() ||
           (*left)->getParent() != (*right)->getParent();
  }
  return one.root && other.root && one.isExposed && other.isExposed &&
         (one.isPointee || other.isPointee) && !(isGivenAway(one) && isGivenAway(other)) &&
         (mayHold(one.type, other.type) || mayHold(other.type, one.type));
}

bool isCaptured(const Expr *mention) {
  const auto *reference = dyn_cast<DeclRefExpr>(mention->IgnoreParenImpCasts());
  return reference && reference->refersToEnclosingVariableOrCapture();
}

// The expression that a wrapper stands for, or null.
const Expr *unwrapped(const Expr *expression) {
  if (const auto *full = dyn_cast<FullExpr>(expression))
    return full->getSubExpr();
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(expression))
    return argument->getExpr();
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expression))
    return opaque->getSourceExpr();
  const auto *braces = dyn_cast<InitListExpr>(expression);
  return braces && braces->getNumInits() == 1 ? braces->getInit(0) : nullptr;
}

} // namespace

bool isChangingGlobal(const ValueDecl *declaration) {
  const auto *variable = dyn_cast_or_null<VarDecl>(declaration);
  if (!variable || !variable->hasGlobalStorage())
    return false;
  QualType type = variable->getASTContext().getBaseElementType(variable->getType());
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(definitionOf(type));
  return !type.isConstQualified() || (record && record->hasMutableFields());
}

Places NamedPlaces::add(const Place &place) {
  auto known = llvm::find_if(places, [&](const Place &other) {
    return other.root == place.root && other.isPointee == place.isPointee &&
           other.path == place.path;
  });
  size_t index = known - places.begin();
  if (known == places.end()) {
    places.push_back(place);
    if (!place.path.empty())
      places.back().type = place.path.front()->getType();
  }
  return Places(1) << bitOfPlace(index);
}

std::array<Places, 64> NamedPlaces::overlaps() const {
  std::array<Places, 64> found{};
  auto join = [&](unsigned one, unsigned other) {
    found[one] |= Places(1) << other;
    found[other] |= Places(1) << one;
  };
  for (size_t index = 0; index < places.size(); index++) {
    if (places[index].isExposed)
      join(bitOfPlace(index), llvm::Log2_64(CF_PLACE_ANYWHERE));
    if (!places[index].root)
      join(bitOfPlace(index), llvm::Log2_64(CF_PLACE_FIRST));
    for (size_t other = 0; other < index; other++)
      if (mayOverlap(places[index], places[other]))
        join(bitOfPlace(index), bitOfPlace(other));
  }
  return found;
}

Places PlaceFinder::ofThis(const FieldPath &path) {
  if (thisMeans == This::Fresh)
    return 0;
  if (thisMeans == This::Built)
    return path.empty() ? Places(CF_PLACE_FIRST) : named->add({nullptr, true, true, path, {}});
  const auto *method = dyn_cast<CXXMethodDecl>(uses.owner);
  if (!hasThis(method) || method->getParent()->isLambda())
    return CF_PLACE_ANYWHERE;
  return named ? named->add({method, true, true, path, typeOf(method->getParent())})
               : Places(CF_PLACE_FIRST);
}

Places PlaceFinder::ofVariable(const Expr *mention, const FieldPath &path) {
  const ValueDecl *declaration = namedVariable(mention);
  if (isCaptured(mention))
    return CF_PLACE_ANYWHERE;
  if (const auto *binding = dyn_cast<BindingDecl>(declaration))
    return of(binding->getBinding(), path);
  const auto *variable = dyn_cast<VarDecl>(declaration);
  if (!variable)
    return 0;
  if (variable == builtVariable)
    return CF_PLACE_FIRST;
  if (variable->getType()->isReferenceType())
    return behindVariable(variable, path);
  if (variable->hasLocalStorage())
    return named ? named->add({variable, false, uses.exposed.contains(variable), path,
                               variable->getType()})
                 : 0;
  if (!isChangingGlobal(variable))
    return 0;
  if (!uses.directUses.contains(mention))
    return CF_PLACE_ANYWHERE;
  globals.push_back(variable);
  return 0;
}

// A variable leads wherever any of its values does.
Places PlaceFinder::behindVariable(const ValueDecl *variable, const FieldPath &path) {
  const auto *local = dyn_cast<VarDecl>(variable);
  QualType type = plainType(variable->getType());
  if (local &&
      (!local->hasLocalStorage() || (!type->isReferenceType() && uses.exposed.contains(local))))
    return CF_PLACE_ANYWHERE;
  if (named) {
    QualType pointee =
        type->isRecordType() ? variable->getASTContext().VoidTy : type->getPointeeType();
    return local ? named->add({local, true, true, path, pointee}) : Places(CF_PLACE_ANYWHERE);
  }
  const auto *function = dyn_cast<FunctionDecl>(uses.owner);
  const auto *parameter = dyn_cast<ParmVarDecl>(variable);
  auto values = uses.values.find(variable);
  Places found = 0;
  if (parameter) {
    unsigned index = parameter->getFunctionScopeIndex() + hasThis(function);
    found = index < CF_MAX_PLACE_ARGUMENTS ? Places(CF_PLACE_FIRST) << index
                                           : Places(CF_PLACE_ANYWHERE);
  } else if (local && uses.freed.contains(local) && hasThis(function) && function->param_empty()) {
    return ofThis({}); // as with the nodes of a list that is being cleared
  } else if (values == uses.values.end() || (!local && !isa<CXXConstructorDecl>(uses.owner))) {
    return CF_PLACE_ANYWHERE;
  }
  if (values != uses.values.end() && followed.insert(variable).second)
    for (const Expr *value : values->second)
      found |= type->isReferenceType() ? of(value) : behind(value);
  return found;
}

Places PlaceFinder::behind(const Expr *expression, const FieldPath &path) {
  if (!expression || !expression->isGLValue() || !isPointerLike(expression->getType()))
    return of(expression, path);
  if (depth == 0)
    followed.clear();
  llvm::SaveAndRestore<unsigned> deeper(depth, depth + 1);
  expression = expression->IgnoreParenImpCasts();
  if (!expression->isGLValue())
    return of(expression, path);
  // An object owns what is freed through its pointers.
  const auto *member = dyn_cast<MemberExpr>(expression);
  const ValueDecl *variable = namedVariable(expression);
  if (member ? uses.freed.contains(member->getMemberDecl())
             : !variable && uses.freed.contains(expression))
    return of(expression);
  if (!variable || isCaptured(expression) || isa<BindingDecl>(variable) ||
      variable->getType()->isReferenceType())
    return CF_PLACE_ANYWHERE;
  return behindVariable(variable, path);
}

// What a library function returns comes from its object, or else from any argument.
Places PlaceFinder::ofResult(const Expr *expression, const Invocation &call,
                             const FieldPath &path) {
  if (call.callee && allocatesMemory(call.callee))
    return 0;
  if (!isLibrary(call.callee))
    return CF_PLACE_RESULTS;
  ArrayRef<const Expr *> sources = call.arguments;
  if (hasThis(call.callee) && !isa<CXXConstructorDecl>(call.callee)) {
    sources = sources.take_front();
    // What a shared_ptr leads to is not its own, nor is what an atomic pointer does.
    const CXXRecordDecl *owner = cast<CXXMethodDecl>(call.callee)->getParent();
    QualType element = firstTypeArgument(owner);
    if (identifierOf(owner).contains("shared_ptr") ||
        (expression->isPRValue() && !element.isNull() &&
         element == plainType(expression->getType())))
      return CF_PLACE_ANYWHERE;
  }
  Places found = sources.empty() || hiddenEffects(call).writes ? CF_PLACE_ANYWHERE : 0;
  for (const Expr *source : sources) {
    bool isSameObject = source && expression->isGLValue() &&
                        plainType(source->getType()) == plainType(expression->getType());
    found |= isSameObject ? of(source, path) : behind(source);
  }
  return found;
}

Places PlaceFinder::ofOperator(const Expr *expression, const FieldPath &path) {
  const Expr *changed = nullptr;
  if (const auto *unary = dyn_cast<UnaryOperator>(expression)) {
    if (!unary->isIncrementDecrementOp())
      return of(unary->getSubExpr(), path);
    changed = unary->getSubExpr();
  } else if (const auto *binary = dyn_cast<BinaryOperator>(expression)) {
    if (binary->isCommaOp())
      return of(binary->getRHS(), path);
    if (!binary->isAssignmentOp())
      return of(binary->getLHS()) | of(binary->getRHS());
    changed = binary->getLHS();
  } else if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression)) {
    return of(choice->getTrueExpr(), path) | of(choice->getFalseExpr(), path);
  } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
    return of(element->getBase(), path);
  } else {
    return CF_PLACE_ANYWHERE;
  }
  return expression->isGLValue() ? of(changed, path) : behind(changed, path);
}

Places PlaceFinder::ofField(const MemberExpr *member, const FieldDecl *field, FieldPath path) {
  // In C, a member of a function's result is a value already.
  if (!member->isGLValue())
    return CF_PLACE_ANYWHERE;
  if (field->getType()->isReferenceType())
    return namedVariable(member) ? behindVariable(field, path) : Places(CF_PLACE_ANYWHERE);
  if (field->getParent()->isUnion())
    path.clear();
  else
    path.push_back(field);
  return of(member->getBase(), path);
}

Places PlaceFinder::of(const Expr *expression, const FieldPath &path) {
  if (!expression || (!expression->isGLValue() && !isPointerLike(expression->getType())))
    return 0;
  if (depth == 0)
    followed.clear();
  llvm::SaveAndRestore<unsigned> deeper(depth, depth + 1);
  expression = expression->IgnoreParens();
  if (depth > MaxExpressionDepth)
    return CF_PLACE_ANYWHERE;
  if (const Expr *inner = unwrapped(expression))
    return of(inner, path);
  if (isa<MaterializeTemporaryExpr, clang::StringLiteral, PredefinedExpr, CompoundLiteralExpr,
          ImplicitValueInitExpr, CXXScalarValueInitExpr, InitListExpr, CXXStdInitializerListExpr,
          CXXTypeidExpr, SourceLocExpr>(expression))
    return 0;
  if (isa<CXXThisExpr>(expression))
    return ofThis(path);
  if (const auto *conversion = dyn_cast<CastExpr>(expression)) {
    CastKind kind = conversion->getCastKind();
    if (kind == CK_IntegralToPointer)
      return CF_PLACE_ANYWHERE;
    return kind == CK_LValueToRValue ? behind(conversion->getSubExpr(), path)
                                     : of(conversion->getSubExpr(), path);
  }
  const auto *member = dyn_cast<MemberExpr>(expression);
  if (const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr)
    return ofField(member, field, path);
  if (isa<DeclRefExpr, MemberExpr>(expression))
    return namedVariable(expression) ? ofVariable(expression, path) : 0;
  if (const auto *allocation = dyn_cast<CXXNewExpr>(expression))
    return allocation->getNumPlacementArgs() ? of(allocation->getPlacementArg(0)) : 0;
  if (std::optional<Invocation> call = invocationOf(expression))
    return ofResult(expression, *call, path);
  return ofOperator(expression, path);
}

} // namespace cachefrag::pins
