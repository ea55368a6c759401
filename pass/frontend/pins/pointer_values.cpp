// Works out what one expression points at, in terms of the variables that it reads.
#include "frontend/pins/pointer_flow.h"

#include "frontend/pins/offsets.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

Pointer pointerTo(const Origin &origin) { return {{origin}, {}}; }

Pointer objectAt(QualType type, const Expr *expression) {
  return pointerTo({Origin::Object, 0, type, nullptr, {}, expression->getExprLoc()});
}

Pointer memberAt(const Layouts &layouts, const FieldDecl *field, const Expr *expression) {
  Pointer pointer =
      pointerTo({Origin::Member, 0, field->getType(), field, {}, expression->getExprLoc()});
  if (const RecordDecl *record = layouts.elementRecord(field->getType()))
    pointer.add(objectAt(typeOf(record), expression));
  return pointer;
}

bool hasContent(const ValueDecl *buffer) {
  const auto *variable = dyn_cast<VarDecl>(buffer);
  const Expr *content = variable ? variable->getInit() : nullptr;
  const auto *list = dyn_cast_or_null<InitListExpr>(content);
  return isa_and_nonnull<StringLiteral>(content) || (list && list->getNumInits() > 1);
}

// The value of a followed variable, or the address of an array.
Pointer valueOf(const Layouts &layouts, const ValueDecl *declaration) {
  Pointer pointer{{}, {{declaration, 0}}};
  QualType type = declaration->getType();
  if (const auto *function = dyn_cast<FunctionDecl>(declaration))
    type = function->getReturnType();
  bool isArray = type->isArrayType();
  QualType element = isArray ? layouts.context.getBaseElementType(type) : type->getPointeeType();
  if (element.isNull() || !isByte(element))
    return pointer;
  Origin bytes{Origin::Bytes};
  if (element.isConstQualified() || (isArray && hasContent(declaration)))
    bytes.flags |= Origin::Given;
  else if (isArray && declaration->hasAttr<AlignedAttr>())
    return pointer; // storage for objects
  const auto *function = dyn_cast<FunctionDecl>(declaration->getDeclContext());
  if (isa<ParmVarDecl>(declaration) && function && function->isExternallyVisible())
    bytes.flags |= Origin::Foreign;
  return pointer.add(pointerTo(bytes));
}

unsigned displacementBy(const Layouts &layouts, const Expr *distance, bool isBackward) {
  if (isa<IntegerLiteral>(distance->IgnoreParenImpCasts()) &&
      constantValue(layouts.context, distance) == 0)
    return 0;
  unsigned changes = Displace | (isBackward ? Leave | Stride : 0);
  anyWithin(distance, [&](const Stmt *inner) {
    const auto *product = dyn_cast<BinaryOperator>(inner);
    if (product && product->getOpcode() == BO_Mul)
      changes |= Stride;
    if (!offsetofPath(inner).empty() || measuredRecord(layouts, inner) ||
        (isa<DeclRefExpr, MemberExpr>(inner) &&
         hasFragment(identifierOf(namedBy(cast<Expr>(inner))), {"off", "ofs"})))
      changes |= Leave;
    return false;
  });
  return changes;
}

Pointer displaced(const Layouts &layouts, Pointer base, const Expr *distance, bool isBackward) {
  if (base.empty())
    return base;
  base.change(displacementBy(layouts, distance, isBackward));
  if (isBackward) // to a header, or to the container of a member
    return base.add(pointerTo({Origin::Elsewhere}));
  auto path = offsetofPath(distance->IgnoreParenImpCasts());
  return path.empty() ? base : base.add(memberAt(layouts, path.back(), distance));
}

Pointer evaluateBinary(const Layouts &layouts, const BinaryOperator *binary) {
  const Expr *left = binary->getLHS();
  const Expr *right = binary->getRHS();
  switch (binary->getOpcode()) {
  case BO_Comma:
  case BO_Assign:
    return evaluatePointer(layouts, right);
  case BO_And: // tag bits and alignment
  case BO_Or:
    return evaluatePointer(layouts, left);
  case BO_Add:
  case BO_AddAssign:
    if (right->getType()->isPointerType())
      std::swap(left, right);
    return displaced(layouts, evaluatePointer(layouts, left), right, false);
  case BO_Sub:
  case BO_SubAssign:
    if (right->IgnoreParenCasts()->getType()->isPointerType())
      return {};
    return displaced(layouts, evaluatePointer(layouts, left), right, true);
  default:
    return {};
  }
}

Pointer evaluateCast(const Layouts &layouts, const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  if (cast->getCastKind() == CK_ArrayToPointerDecay)
    return evaluateAddress(layouts, operand);
  if (carvesAfterArray(cast))
    return pointerTo({Origin::Elsewhere});
  Pointer pointer = evaluatePointer(layouts, operand);
  if (cast->getCastKind() != CK_BitCast && cast->getCastKind() != CK_IntegralToPointer)
    return pointer;
  QualType from = operand->getType()->getPointeeType();
  QualType to = cast->getType()->getPointeeType();
  if (!to.isNull() && !to->isVoidType() && !isByte(to))
    pointer.change(Settle);
  if (!from.isNull() && !isByte(from) && layouts.context.getBaseElementType(from)->isScalarType() &&
      !isByte(layouts.context.getBaseElementType(from)))
    pointer.add(pointerTo({Origin::Scalars, 0, from}));
  return pointer;
}

Pointer evaluateCall(const Layouts &layouts, const Call &call) {
  if (call.role == Call::Map)
    return pointerTo({Origin::Outside, 0, {}, nullptr, call.name});
  if (!call.arguments.empty() && (call.name == "launder" || call.name == "assume_aligned"))
    return evaluatePointer(layouts, call.arguments.front());
  if (const auto *method = dyn_cast<CXXMemberCallExpr>(call.expression);
      method && (call.name == "data" || call.name == "c_str" || call.name == "get") &&
      call.role != Call::Seen)
    if (const ValueDecl *container = namedBy(method->getImplicitObjectArgument())) {
      Pointer pointer{{}, {{container, 0}}};
      QualType element = method->getType()->getPointeeType();
      if (!element.isNull() && isByte(element))
        pointer.add(pointerTo(element.isConstQualified() ? Origin{Origin::Bytes, Origin::Given}
                                                         : Origin{Origin::Bytes}));
      return pointer;
    }
  if (!call.callee || !isFollowed(layouts, call.callee))
    return {};
  return call.allocates() ? Pointer{{}, {{call.callee, 0}}} : valueOf(layouts, call.callee);
}

// A struct pointer's static type says all; the casts that made it have their own pins.
Pointer evaluateStructPointer(const Layouts &layouts, const Expr *expression, QualType pointee) {
  const Expr *plain = expression->IgnoreParenNoopCasts(layouts.context);
  if (const auto *cast = dyn_cast<CastExpr>(expression); cast && cast->getCastKind() == CK_BitCast)
    plain = expression;
  if (const auto *unary = dyn_cast<UnaryOperator>(plain); unary && unary->getOpcode() == UO_AddrOf)
    return evaluateAddress(layouts, unary->getSubExpr());
  if (const auto *sum = dyn_cast<BinaryOperator>(plain);
      sum && sum->getOpcode() == BO_Add && constantValue(layouts.context, sum->getRHS()) == 1)
    return pointerTo({Origin::Elsewhere}); // data that follows a header
  return objectAt(pointee, expression);
}

} // namespace

bool carvesAfterArray(const CastExpr *cast) {
  QualType target = cast->getType()->getPointeeType();
  const auto *address = dyn_cast<UnaryOperator>(cast->getSubExpr()->IgnoreParens());
  if (target.isNull() || !target->isScalarType() || isByte(target) || !address ||
      address->getOpcode() != UO_AddrOf)
    return false;
  const auto *element = dyn_cast<ArraySubscriptExpr>(address->getSubExpr()->IgnoreParens());
  StringRef index = element ? identifierOf(namedBy(element->getIdx())) : "";
  return index.size() > 1 && element->getType()->isRecordType() &&
         hasWord(index, {"n", "num", "count", "max", "capacity"});
}

bool isFollowed(const Layouts &layouts, const ValueDecl *declaration) {
  QualType type = declaration->getType();
  if (const auto *function = dyn_cast<FunctionDecl>(declaration))
    type = function->getReturnType();
  if (type->isPointerType())
    return !type->getPointeeType()->isRecordType() && !type->isFunctionPointerType();
  const auto *variable = dyn_cast<VarDecl>(declaration);
  return variable && variable->isLocalVarDecl() && type->isIntegerType() &&
         layouts.sizeBits(type) == layouts.sizeBits(layouts.context.VoidPtrTy);
}

Pointer evaluateAddress(const Layouts &layouts, const Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  QualType element = layouts.context.getBaseElementType(lvalue->getType());
  if (const auto *unary = dyn_cast<UnaryOperator>(lvalue); unary && unary->getOpcode() == UO_Deref)
    return evaluatePointer(layouts, unary->getSubExpr());
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue)) {
    if (!element->isRecordType())
      return displaced(layouts, evaluatePointer(layouts, subscript->getBase()), subscript->getIdx(),
                       false);
    if (subscript->getBase()->IgnoreParenImpCasts()->getType()->isPointerType() &&
        constantValue(layouts.context, subscript->getIdx()) == 1)
      return pointerTo({Origin::Elsewhere});
  }
  if (isa<StringLiteral>(lvalue))
    return pointerTo({Origin::Bytes, Origin::Given});
  const ValueDecl *declaration = isa<DeclRefExpr, MemberExpr>(lvalue) ? namedBy(lvalue) : nullptr;
  Pointer pointer;
  if (const auto *field = dyn_cast_or_null<FieldDecl>(declaration);
      field && !field->getType()->isReferenceType())
    pointer = memberAt(layouts, field, lvalue);
  else if (element->isRecordType())
    pointer = objectAt(element, lvalue);
  if (declaration && lvalue->getType()->isArrayType() && !element->isRecordType())
    pointer.add(valueOf(layouts, declaration));
  // `&buffer[0]` of a vector or a string.
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(lvalue);
      call && call->getOperator() == OO_Subscript && isByte(element))
    if (const ValueDecl *container = namedBy(call->getArg(0)))
      pointer.add({{{Origin::Bytes}}, {{container, 0}}});
  return pointer;
}

Pointer evaluatePointer(const Layouts &layouts, const Expr *expression) {
  expression = expression->IgnoreParens();
  QualType type = expression->getType();
  if (type.isNull() || (!type->isPointerType() && !type->isIntegerType()))
    return {};
  if (QualType pointee = type->getPointeeType(); !pointee.isNull() && pointee->isRecordType())
    return evaluateStructPointer(layouts, expression, pointee);
  if (const auto *cast = dyn_cast<CastExpr>(expression))
    return evaluateCast(layouts, cast);
  if (const auto *binary = dyn_cast<BinaryOperator>(expression))
    return evaluateBinary(layouts, binary);
  if (const auto *unary = dyn_cast<UnaryOperator>(expression)) {
    if (unary->getOpcode() == UO_AddrOf)
      return evaluateAddress(layouts, unary->getSubExpr());
    if (unary->isIncrementDecrementOp())
      return evaluatePointer(layouts, unary->getSubExpr()).change(Displace);
    return {};
  }
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression))
    return evaluatePointer(layouts, choice->getTrueExpr())
        .add(evaluatePointer(layouts, choice->getFalseExpr()));
  if (const auto *full = dyn_cast<FullExpr>(expression))
    return evaluatePointer(layouts, full->getSubExpr());
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expression))
    return evaluatePointer(layouts, temporary->getSubExpr());
  if (const auto *list = dyn_cast<InitListExpr>(expression); list && list->getNumInits() == 1)
    return evaluatePointer(layouts, list->getInit(0));
  if (const auto *block = dyn_cast<StmtExpr>(expression))
    if (const auto *last = dyn_cast_or_null<Expr>(block->getSubStmt()->body_back()))
      return evaluatePointer(layouts, last);
  if (std::optional<Call> call = Call::of(expression, layouts))
    return evaluateCall(layouts, *call);
  const ValueDecl *declaration = namedBy(expression);
  return declaration && isFollowed(layouts, declaration) ? valueOf(layouts, declaration)
                                                         : Pointer{};
}

Pointer evaluateArgument(const Layouts &layouts, const Call &call, size_t index) {
  Pointer pointer = evaluatePointer(layouts, call.arguments[index]);
  auto isSize = [&](const Stmt *inner) {
    const RecordDecl *record = measuredRecord(layouts, inner);
    return record &&
           (pointer.origins.empty() || llvm::any_of(pointer.origins, [&](const Origin &origin) {
              return origin.kind == Origin::Object && definitionOf(origin.type) == record;
            }));
  };
  // The size stands close to the pointer. Looking no further keeps long calls linear.
  constexpr size_t Reach = 2;
  for (const Expr *other :
       call.arguments.drop_front(index - std::min(index, Reach)).take_front(2 * Reach + 1))
    if (!pointer.empty() && other->getType()->isIntegerType() && anyWithin(other, isSize))
      return pointer.change(Measure);
  return pointer;
}

} // namespace cachefrag::old_pins
