#include "pins/flows/conversions.h"

#include "pins/facts/code.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// `header + 1` and `&header[1]`; for another type, the end of an array too.
bool isPastAnObject(const ASTContext &context, const Expr *address, const Carrier &target) {
  address = address->IgnoreParenImpCasts();
  const Expr *distance = nullptr;
  if (const auto *sum = dyn_cast<BinaryOperator>(address); sum && sum->getOpcode() == BO_Add)
    distance = sum->getRHS();
  else if (const auto *unary = dyn_cast<UnaryOperator>(address))
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(unary->getSubExpr()->IgnoreParens());
        element && unary->getOpcode() == UO_AddrOf)
      distance = element->getIdx();
  if (!distance)
    return false;
  std::optional<int64_t> count = constantValue(context, distance);
  return count ? count == 1 : !target.isUntyped() && target.kind != Carrier::Number;
}

bool holdsOnly(const ASTContext &context, const RecordDecl *record, QualType scalar,
               llvm::SmallPtrSetImpl<const RecordDecl *> &seen) {
  return record && (!seen.insert(record).second ||
                    llvm::all_of(record->fields(), [&](const FieldDecl *field) {
                      QualType type = plainType(context.getBaseElementType(field->getType()));
                      return type == scalar || (isByte(type) && isByte(scalar)) ||
                             holdsOnly(context, definitionOf(type), scalar, seen);
                    }));
}

// What the first fields take that point to the struct's own kind; at least one pointer.
uint64_t leadingLinkBytes(const ASTContext &context, const RecordDecl *record) {
  uint64_t bytes = 0;
  if (const RecordDecl *definition = definitionOf(typeOf(record)))
    for (const FieldDecl *field : definition->fields()) {
      QualType element = context.getBaseElementType(field->getType());
      if (!element->isPointerType() || definitionOf(element->getPointeeType()) != definition)
        break;
      bytes += sizeBytes(context, field->getType());
    }
  return std::max(bytes, sizeBytes(context, context.VoidPtrTy));
}

const RecordDecl *overwrittenBy(const ASTContext &context, const Stmt *statement) {
  if (const auto *assignment = dyn_cast<BinaryOperator>(statement))
    return assignment->getOpcode() == BO_Assign ? definitionOf(assignment->getType()) : nullptr;
  if (const auto *allocation = dyn_cast<CXXNewExpr>(statement))
    return definitionOf(allocation->getAllocatedType());
  if (const auto *assignment = dyn_cast<CXXOperatorCallExpr>(statement))
    return assignment->getOperator() == OO_Equal ? definitionOf(assignment->getType()) : nullptr;
  const auto *call = dyn_cast<CallExpr>(statement);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !callee->getMemoryFunctionKind() || call->getNumArgs() < 2)
    return nullptr;
  return measuredRecord(context, call->getArg(call->getNumArgs() - 1)->IgnoreParenCasts());
}

// For a constant: whether an offsetof is in it, or in the named constants that it uses.
bool mayHoldOffset(const ASTContext &context, const Expr *constant,
                   llvm::SmallPtrSetImpl<const Expr *> &seen) {
  return seen.insert(constant).second && mentions(constant, [&](const Stmt *part) {
           const auto *reference = dyn_cast<DeclRefExpr>(part);
           if (const auto *access = dyn_cast<BinaryOperator>(part))
             return access->isPtrMemOp();
           if (!reference)
             return isa<OffsetOfExpr, UnaryOperator>(part) &&
                    !fieldsOfOffset(context, cast<Expr>(part)).empty();
           if (const auto *enumerator = dyn_cast<EnumConstantDecl>(reference->getDecl()))
             return mayHoldOffset(context, enumerator->getInitExpr(), seen);
           const auto *variable = dyn_cast<VarDecl>(reference->getDecl());
           return variable && reference->isNonOdrUse() != NOUR_Unevaluated &&
                  variable->getType().isConstQualified() &&
                  mayHoldOffset(context, variable->getAnyInitializer(), seen);
         });
}

bool mayHoldOffset(const ASTContext &context, const Expr *constant) {
  llvm::SmallPtrSet<const Expr *, 4> seen;
  return mayHoldOffset(context, constant, seen);
}

bool mayBeNegative(const Expr *distance) {
  const auto *unary = dyn_cast<UnaryOperator>(distance->IgnoreParenCasts());
  return distance->getType()->isSignedIntegerType() || (unary && unary->getOpcode() == UO_Minus);
}

// The 24 of `i * 24`, or else 0.
int64_t constantFactor(const ASTContext &context, const Expr *distance) {
  const auto *product = dyn_cast<BinaryOperator>(distance->IgnoreParenCasts());
  if (!product || product->getOpcode() != BO_Mul)
    return 0;
  return constantValue(context, product->getRHS())
      .value_or(constantValue(context, product->getLHS()).value_or(0));
}

} // namespace

void Conversions::startFunction(const FunctionDecl *next) {
  function = next;
  renewed.reset();
}

bool Conversions::renews(const RecordDecl *record) {
  if (!renewed) {
    renewed.emplace();
    llvm::DenseSet<const Decl *> used;
    llvm::DenseSet<const RecordDecl *> owners;
    forEachWithin(function ? function->getBody() : nullptr, [&](const Stmt *statement) {
      if (const RecordDecl *whole = overwrittenBy(context, statement))
        renewed->insert(whole);
      if (const auto *member = dyn_cast<MemberExpr>(statement))
        if (const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
            field && used.insert(field).second)
          owners.insert(field->getParent());
      return true;
    });
    for (const RecordDecl *owner : owners)
      if (std::next(owner->field_begin()) != owner->field_end() &&
          llvm::all_of(owner->fields(), [&](const Decl *field) { return used.contains(field); }))
        renewed->insert(owner);
  }
  return record ? renewed->contains(record->getDefinition()) : !renewed->empty();
}

// `(char *)member - 8`, with a number where container_of has an offsetof.
void Conversions::addFixedDistance(const Expr *address, const RecordDecl *target) {
  const auto *difference = dyn_cast<BinaryOperator>(address->IgnoreParenCasts());
  if (!difference || difference->getOpcode() != BO_Sub)
    return;
  Carrier step = carrierOf(context, difference->getLHS()->getType());
  Carrier start = carrierOf(context, difference->getLHS()->IgnoreParenCasts()->getType());
  if (start.kind != Carrier::ToStruct || step.kind == Carrier::ToStruct)
    return;
  const Expr *distance = difference->getRHS();
  int64_t count = constantValue(context, distance).value_or(0);
  if (count <= 0 || mayHoldOffset(context, distance))
    return;
  uint64_t bytes =
      count * (step.isPointer() ? std::max<uint64_t>(sizeBytes(context, step.pointee), 1) : 1);
  FactWriter &facts = nodes.facts;
  facts.at(address->getBeginLoc());
  if (target)
    facts.add(CF_FACT_OVERLAY, {facts.type(start.record), facts.type(target), bytes});
  else if (!mentions(distance, [&](const Stmt *part) { return measuredRecord(context, part); }))
    facts.add(CF_FACT_BEFORE, {facts.type(start.record), bytes});
}

// Memory that is allocated by the size of one struct and used as another must suit both.
unsigned Conversions::addSizeOfResult(const CallExpr *call, const RecordDecl *record,
                                      Value &value) {
  llvm::SmallSetVector<const RecordDecl *, 2> measured;
  for (const Expr *argument : call->arguments())
    forEachWithin(argument, [&](const Stmt *part) {
      if (const RecordDecl *whole = measuredRecord(context, part))
        measured.insert(whole);
      else if (const auto *offset = dyn_cast<OffsetOfExpr>(part))
        measured.insert(definitionOf(offset->getTypeSourceInfo()->getType()));
      return true;
    });
  if (measured.contains(record))
    return CF_ADDRESS_FRESH;
  const FunctionDecl *callee = call->getDirectCallee();
  if (measured.size() == 1 && measured.front() && callee && callee->getBuiltinID()) {
    value.push_back({nodes.fresh()});
    nodes.add(CF_FACT_ADDRESS, value.back().node, measured.front());
  }
  return 0;
}

Value Conversions::enterStruct(const Operand &from, const Carrier &source, const Carrier &target,
                               Value value, unsigned flags) {
  bool isIndirect = target.kind == Carrier::ToStructPointers;
  const RecordDecl *record = target.record->getDefinition();
  flags |= isIndirect ? CF_ADDRESS_INDIRECT : 0;
  const Expr *operand = from.expression ? from.expression->IgnoreParenCasts() : nullptr;
  if (const auto *call = dyn_cast_or_null<CallExpr>(operand); call && record && !isIndirect)
    flags |= addSizeOfResult(call, record, value);
  if (source.kind == Carrier::ToStruct && renews(target.record))
    flags |= CF_ADDRESS_RENEWED;
  // `(struct anchor *)&head`, whose first member is then `head` itself.
  if (!isIndirect && source.kind == Carrier::ToStructPointers)
    nodes.use(value,
              {CF_BYTES_WRITTEN, {}, 0, sizeBytes(context, source.pointee), CF_BYTES_POINTER});
  bool isOverNumbers =
      !isIndirect && source.kind == Carrier::ToScalars && !source.pointee->isPointerType();
  if (isOverNumbers && value.empty() && isa_and_nonnull<UnaryOperator>(operand)) // `&numbers[0]`
    value = nodes.unseenMemory("a container of numbers");
  const Expr *base = nullptr;
  llvm::SmallPtrSet<const RecordDecl *, 4> seen;
  // Text of fixed columns may come from anywhere. But bytes may also be mere storage.
  bool isOverText = !isIndirect && source.kind == Carrier::ToBytes &&
                    !(flags & (CF_ADDRESS_FRESH | CF_ADDRESS_PAST)) && operand &&
                    !isa<BinaryOperator>(operand);
  if ((isOverNumbers || isOverText) && holdsOnly(context, record, source.pointee, seen) &&
      operand && (addressedFields(operand, base).empty() || operand->getType()->isArrayType()))
    nodes.facts.pinAll(CF_PIN_PREFIX, record, "laid over an array of its fields' type",
                       nodes.location, CF_DECLARED_WHOLE | (isOverText ? CF_DECLARED_DOUBT : 0));
  nodes.add(CF_FACT_VIEW, nodes.single(value), target.record, {flags});
  return isIndirect ? value : Value();
}

Value Conversions::leaveStruct(const Operand &from, const Carrier &source, const Carrier &target,
                               uint64_t passedBytes) {
  bool isIndirect = source.kind == Carrier::ToStructPointers;
  bool isPast = !isIndirect && from.expression && isPastAnObject(context, from.expression, target);
  uint64_t flags = (isIndirect ? CF_ADDRESS_INDIRECT : 0) | (isPast ? CF_ADDRESS_PAST : 0);
  Node erased = nodes.fresh();
  nodes.flow(from.value, erased, isIndirect ? CF_FLOW_SAME : CF_FLOW_ERASE);
  nodes.add(CF_FACT_ADDRESS, erased, source.record, {flags, passedBytes});
  return {{erased}};
}

void Conversions::useAs(const Value &address, QualType type, unsigned flags) {
  flags |= type->isFloatingType() ? CF_BYTES_FLOATING : 0;
  nodes.use(address,
            {CF_BYTES_READ, {}, 0, sizeBytes(context, type), flags, nodes.facts.typeHash(type)});
}

// Whatever is copied there will be read as such a scalar.
Value Conversions::eraseScalar(const Operand &from, QualType scalar) {
  Node erased = nodes.fresh();
  nodes.flow(from.value, erased);
  const auto *unary =
      from.expression ? dyn_cast<UnaryOperator>(from.expression->IgnoreParenCasts()) : nullptr;
  bool isSingle = unary && unary->getOpcode() == UO_AddrOf &&
                  isa<DeclRefExpr, MemberExpr>(unary->getSubExpr()->IgnoreParens()) &&
                  !unary->getSubExpr()->getType()->isArrayType();
  useAs({{erased}}, scalar, isSingle ? 0 : CF_BYTES_OF_ARRAY);
  return {{erased}};
}

Value Conversions::eraseBytes(Value address) {
  if (address.empty())
    address = {{nodes.fresh()}};
  nodes.use(address, {CF_BYTES_ERASED});
  return address;
}

// Between `T *` and `T **`: either the first members point to their own kind, or this is no T.
void Conversions::useAsLinks(const Operand &from, const Carrier &source) {
  Value start = source.kind == Carrier::ToStructPointers ? from.value : Value();
  start.push_back({nodes.fresh()});
  nodes.add(CF_FACT_ADDRESS, start.back().node, source.record);
  nodes.use(start,
            {CF_BYTES_WRITTEN, {}, 0, leadingLinkBytes(context, source.record), CF_BYTES_POINTER});
}

Value Conversions::convert(const Operand &from, QualType type, uint64_t passedBytes,
                           bool stepsBack) {
  Carrier source = carrierOf(context, from.type);
  Carrier target = carrierOf(context, type);
  if (!source || !target)
    return {};
  bool hasSameRecord = source.record && target.record &&
                       source.record->getCanonicalDecl() == target.record->getCanonicalDecl();
  if (source.kind == target.kind && (hasSameRecord || !source.record))
    return from.value;
  if (from.expression)
    addFixedDistance(from.expression, target.kind == Carrier::ToStruct ? target.record : nullptr);
  if (hasSameRecord && source.isPointer() && target.isPointer()) {
    useAsLinks(from, source);
    return {};
  }
  Value value = from.value;
  if (source.kind == Carrier::ToStruct || source.kind == Carrier::ToStructPointers)
    value = leaveStruct(from, source, target, passedBytes);
  else if (source.kind == Carrier::ToScalars && target.isUntyped() &&
           !source.pointee->isPointerType())
    value = eraseScalar(from, source.pointee);
  if (source.kind == Carrier::ToStruct && target.kind == Carrier::Container && target.record)
    useAs(value, target.pointee);
  if (source.kind == Carrier::ToBytes && target.kind == Carrier::ToVoid)
    value = eraseBytes(value);
  if (target.kind == Carrier::ToStruct || target.kind == Carrier::ToStructPointers)
    return enterStruct(from, source, target, value, stepsBack ? CF_ADDRESS_PAST : 0);
  return target.kind == Carrier::ToBytes ? nodes.derive(value, CF_FLOW_BYTES) : value;
}

Value Conversions::erase(const Operand &from) {
  return carrierOf(context, from.type).record ? convert(from, context.VoidPtrTy) : from.value;
}

Value Conversions::move(const Value &pointer, const Operand &distance, bool subtracts,
                        uint64_t elementBytes, bool mayRepeat) {
  bool mayGoBack = elementBytes == 1 && !distance.value.empty() &&
                   (subtracts || mayBeNegative(distance.expression));
  // A step back by an offset shows where an object starts, even from an unknown address.
  if (pointer.empty())
    return mayGoBack && subtracts
               ? move({{nodes.fresh()}}, distance, subtracts, elementBytes, mayRepeat)
               : Value();
  std::optional<int64_t> count = constantValue(context, distance.expression);
  // An offsetof follows its field when the order changes, and so is no constant.
  if (count && mayHoldOffset(context, distance.expression))
    count.reset();
  if (count == 0)
    return pointer;
  if (count && !mayRepeat)
    return nodes.derive(pointer, CF_FLOW_SHIFT,
                        {(*count < 0 ? -uint64_t(*count) : uint64_t(*count)) * elementBytes,
                         subtracts != (*count < 0), distance.value.empty() ? elementBytes : 0});
  if (elementBytes != 1)
    return nodes.derive(pointer, CF_FLOW_MOVE, {0, elementBytes});
  int64_t stepBytes = count ? *count : constantFactor(context, distance.expression);
  return nodes.derive(
      pointer, CF_FLOW_MOVE,
      {nodes.single(distance.value), 1, uint64_t(std::max<int64_t>(stepBytes, 0)), mayGoBack});
}

} // namespace cachefrag::pins
