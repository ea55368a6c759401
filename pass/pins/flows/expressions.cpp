#include "pins/flows/expressions.h"

#include "pins/facts/code.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// A longer list of sources is joined into one node, which keeps long sums from being quadratic.
constexpr size_t MaxSources = 8;

Value asNumber(Value value) {
  for (Source &source : value)
    source.isOnlyNumber = true;
  return value;
}

// An integer that plainly holds an address.
bool isAddress(const Expr *operand) {
  const auto *alias = operand->IgnoreParenImpCasts()->getType()->getAs<TypedefType>();
  return operand->IgnoreParenCasts()->getType()->isPointerType() ||
         (alias && alias->getDecl()->getName().contains("intptr"));
}

// What one step from a pointer covers; 1 for an address that is kept as a number.
uint64_t stepBytes(const ASTContext &context, QualType address) {
  return address->isPointerType()
             ? std::max<uint64_t>(sizeBytes(context, address->getPointeeType()), 1)
             : 1;
}

// `(header *)p - 1` and `((header *)p)[-1]`.
bool stepsBack(const ASTContext &context, const Stmt *parent, const Expr *pointer) {
  if (const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(parent))
    return constantValue(context, element->getIdx()).value_or(0) < 0;
  const auto *binary = dyn_cast_or_null<BinaryOperator>(parent);
  return binary && binary->getOpcode() == BO_Sub && binary->getType()->isPointerType() &&
         binary->getLHS()->IgnoreParens() == pointer;
}

// The inner shift of `(T *)(word >> 3 << 3)`, given the statements around it.
bool isShiftedIntoPointer(ArrayRef<const Stmt *> path) {
  for (const Stmt *outer : llvm::reverse(path)) {
    const auto *cast = dyn_cast<CastExpr>(outer);
    const auto *binary = dyn_cast<BinaryOperator>(outer);
    if (cast && cast->getCastKind() == CK_IntegralToPointer)
      return true;
    if (!cast && !isa<ParenExpr>(outer) && !(binary && binary->isShiftOp()))
      break;
  }
  return false;
}

bool isGivenAVariable(const ASTContext &context, const Stmt *parent) {
  const auto *call = dyn_cast_or_null<CallExpr>(parent);
  return call && llvm::any_of(call->arguments(), [&](const Expr *argument) {
           return carrierOf(context, argument->getType()).kind == Carrier::Number &&
                  !constantValue(context, argument);
         });
}

// Data such as "\x01\x00\x02\x00". Text has no control characters but spaces and escapes.
bool spellsOutBytes(const Expr *expression) {
  constexpr char Escape = 0x1b;
  const auto *literal = dyn_cast<StringLiteral>(expression);
  return literal && literal->getCharByteWidth() == 1 &&
         llvm::count_if(literal->getString(), [](unsigned char byte) {
           return byte < '\a' || (byte > '\r' && byte < ' ' && byte != Escape);
         }) > 1;
}

bool isPrefetch(const Stmt *statement) {
  const auto *call = dyn_cast_or_null<CallExpr>(statement);
  return call && call->getBuiltinCallee() &&
         identifierOf(call->getDirectCallee()).contains("prefetch");
}

bool onlyTestsForZero(const Stmt *parent) {
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(parent))
    return binary->isEqualityOp() || binary->isLogicalOp();
  const auto *unary = dyn_cast_or_null<UnaryOperator>(parent);
  return unary ? unary->getOpcode() == UO_LNot : isa_and_nonnull<IfStmt, WhileStmt>(parent);
}

bool isTestedForZero(const ASTContext &context, const Stmt *parent) {
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(parent);
      binary && binary->isComparisonOp())
    return binary->getOpcode() != BO_LT && binary->getOpcode() != BO_GE &&
           constantValue(context, binary->getRHS()) == 0;
  return onlyTestsForZero(parent) || isa_and_nonnull<ForStmt>(parent);
}

// Such a `delete` passes over the class's own operator. Templates are instantiated last of all.
bool precedesDefinition(const ASTContext &context, const CXXDeleteExpr *deletion,
                        const FunctionDecl *function) {
  QualType pointer = deletion->getArgument()->getType();
  if (!pointer->isPointerType() || !deletion->getDestroyedType()->isRecordType())
    return false;
  const RecordDecl *definition = deletion->getDestroyedType()->getAsRecordDecl()->getDefinition();
  if (!definition || (function && function->isTemplateInstantiation()))
    return !definition;
  return deletion->getBeginLoc().isValid() && definition->getBeginLoc().isValid() &&
         context.getSourceManager().isBeforeInTranslationUnit(deletion->getBeginLoc(),
                                                              definition->getBeginLoc());
}

} // namespace

Value Expressions::valueOf(const Expr *expression) {
  const Meaning &meaning = meaningOf(expression);
  if (!expression || !expression->isGLValue())
    return meaning.value;
  return places.address(Place(meaning.place), expression->getType(), /*isPlain=*/true);
}

Operand Expressions::operandOf(const Expr *expression) {
  QualType type = expression->getType();
  if (expression->isGLValue() && !type->isPlaceholderType())
    type = context.getLValueReferenceType(type);
  return {valueOf(expression), type, expression};
}

uint64_t Expressions::passedBytes(const Expr *address) const {
  const auto *call = dyn_cast_or_null<CallExpr>(parent(/*skipsCasts=*/true));
  if (!call)
    return 0;
  int64_t measured = 0;
  int64_t written = 0;
  QualType type = address->getType();
  int64_t ownBytes = type->isPointerType() ? sizeBytes(context, type->getPointeeType()) : 0;
  for (const Expr *argument : call->arguments()) {
    if (!argument->getType()->isIntegerType() || argument->getType()->isEnumeralType())
      continue;
    int64_t bytes = constantValue(context, argument).value_or(0);
    bool hasSizeof = mentions(argument, [](const Stmt *part) {
      return isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr>(part);
    });
    if (hasSizeof && bytes == 0)
      return 0;
    // Lengths are wide, and flags and descriptors are not.
    if (hasSizeof || sizeBytes(context, argument->getType()) == sizeof(size_t) ||
        call->getNumArgs() == 2 || bytes == ownBytes)
      (hasSizeof ? measured : written) = std::max(hasSizeof ? measured : written, bytes);
  }
  // A plain number beside a typed pointer counts elements, if anything.
  const Expr *argument = path.back() == call ? address : cast<Expr>(llvm::find(path, call)[1]);
  return measured ? measured : carrierOf(context, argument->getType()).isUntyped() ? written : 0;
}

Value Expressions::offsetsOf(ArrayRef<const FieldDecl *> fields) {
  Node node = 0;
  for (const FieldDecl *field : fields)
    if (!isInSystemHeader(field) && !field->isAnonymousStructOrUnion()) {
      node = node ? node : nodes.fresh();
      nodes.add(CF_FACT_OFFSET, node, owningRecord(field), {nodes.facts.memberIndex(field)});
    }
  return node ? Value{{node}} : Value();
}

Expressions::Meaning Expressions::evaluateName(const DeclRefExpr *reference) {
  const ValueDecl *declaration = reference->getDecl();
  if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
    unseen.addVariable(variable);
    return {{}, places.of(declaration)};
  }
  if (const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration))
    return {meaningOf(enumerator->getInitExpr()).value};
  if (const auto *binding = dyn_cast<BindingDecl>(declaration))
    if (const auto *member = dyn_cast_or_null<MemberExpr>(binding->getBinding()))
      return {{}, places.of(member->getMemberDecl())};
  const auto *named = dyn_cast<FunctionDecl>(declaration);
  if (!named)
    return {};
  const auto *call = dyn_cast_or_null<CallExpr>(parent(/*skipsCasts=*/true));
  if (call && call->getDirectCallee() == named &&
      call->getCallee()->IgnoreParenCasts() == reference)
    return {};
  // The name of an old-style definition has a type without its parameters.
  const auto *type =
      (named->hasPrototype() ? named->getType() : reference->getType())->castAs<FunctionType>();
  if (connected.insert({named, function}).second)
    calls.connect(type, named);
  return {};
}

Value Expressions::convertAddress(const CastExpr *cast, const Value &address) {
  const Expr *operand = cast->getSubExpr();
  unseen.addCast(cast);
  const FunctionType *from = functionBehind(operand->getType());
  if (const FunctionType *to = functionBehind(cast->getType()); from && to) {
    const auto *name = dyn_cast<DeclRefExpr>(operand->IgnoreParenCasts());
    calls.connect(to, name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr, from);
  }
  bool isOfStruct = carrierOf(context, operand->getType()).kind == Carrier::ToStruct;
  return conversions.convert({address, operand->getType(), operand}, cast->getType(),
                             isOfStruct ? passedBytes(cast) : 0,
                             stepsBack(context, parent(/*skipsCasts=*/false), cast));
}

// To note the test of every number would swell the facts, so an offset is known by its name.
Value Expressions::evaluateLoad(const Place &place, QualType type) {
  Value value = places.load(place, type);
  if (type->isIntegerType() && identifierOf(place.named).contains_insensitive("off") &&
      isTestedForZero(context, parent(/*skipsCasts=*/true)))
    nodes.use(value, {CF_BYTES_COUNTED, {}, 0, 0, CF_BYTES_TESTED});
  return value;
}

Expressions::Meaning Expressions::evaluateCast(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  QualType type = cast->getType();
  Meaning inner = meaningOf(operand);
  switch (cast->getCastKind()) {
  case CK_LValueToRValue:
    return {evaluateLoad(inner.place, operand->getType())};
  case CK_ArrayToPointerDecay: {
    bool isConverted = isa_and_nonnull<ExplicitCastExpr>(parent(false)) && inner.place.member &&
                       !carrierOf(context, dyn_cast<Expr>(parent(false))->getType()).isUntyped();
    // An array that comes first may be handed on as the object's own address.
    const auto *field = dyn_cast_or_null<FieldDecl>(inner.place.named);
    bool mayBeObject =
        field && field->getFieldIndex() == 0 && !isa_and_nonnull<ArraySubscriptExpr>(parent(false));
    return {places.address(inner.place, operand->getType(), !isConverted && !mayBeObject,
                           inner.place.member ? passedBytes(cast) : 0)};
  }
  case CK_LValueBitCast:
    return {{},
            Place::at(conversions.convert({places.address(inner.place, operand->getType(), false),
                                           context.getPointerType(operand->getType())},
                                          context.getPointerType(type)))};
  case CK_LValueToRValueBitCast:
  case CK_ToUnion:
    for (QualType side : {type, operand->getType()})
      if (const RecordDecl *record = definitionOf(side);
          record && !isInSystemHeader(record) && !record->isUnion())
        nodes.facts.pinAll(CF_PIN_PREFIX, record, "its bytes are cast to another type",
                           nodes.location, CF_DECLARED_WHOLE);
    return {};
  case CK_PointerToIntegral:
    if (Value offsets = offsetsOf(fieldsOfOffset(context, operand)); !offsets.empty())
      return {offsets};
    [[fallthrough]];
  case CK_BitCast:
  case CK_IntegralToPointer:
    return {convertAddress(cast, inner.value)};
  case CK_IntegralCast:
    if (!type->isIntegerType() || type->isBooleanType())
      return {};
    return {sizeBytes(context, type) < sizeof(void *) ? asNumber(inner.value) : inner.value};
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
    return carrierOf(context, type).kind == Carrier::Container ? inner : Meaning();
  default:
    return cast->isGLValue() || carrierOf(context, type) ? inner : Meaning();
  }
}

Expressions::Meaning Expressions::evaluateUnary(const UnaryOperator *unary) {
  const Expr *operand = unary->getSubExpr();
  QualType type = operand->getType();
  Meaning inner = meaningOf(operand);
  if (unary->getOpcode() == UO_Deref)
    return {{}, Place::at(inner.value)};
  if (unary->getOpcode() == UO_AddrOf) {
    uint64_t bytes = inner.place.member ? passedBytes(unary) : 0;
    if (inner.place.member && !bytes && isGivenAVariable(context, parent(/*skipsCasts=*/true)))
      bytes = VariableBytes;
    return {places.address(inner.place, type, false, bytes)};
  }
  if (!unary->isIncrementDecrementOp())
    return unary->getOpcode() == UO_LNot ? Meaning() : inner;
  Value value = places.load(inner.place, type);
  Carrier carrier = carrierOf(context, type);
  // In a loop, a step is a variable distance.
  if (carrier.isPointer())
    places.store(inner.place, type,
                 nodes.derive(value, CF_FLOW_MOVE,
                              {0, std::max<uint64_t>(sizeBytes(context, carrier.pointee), 1)}));
  return {value, inner.place};
}

// `cursor - &p->first` and `cursor <= &p->last` take the field for an element of an array.
void Expressions::addPlacesInArray(const BinaryOperator *binary) {
  for (auto [side, other] : {std::pair(binary->getLHS(), binary->getRHS()),
                             std::pair(binary->getRHS(), binary->getLHS())}) {
    const Expr *base = nullptr;
    if (isa<UnaryOperator>(side->IgnoreParenImpCasts()) &&
        !isa<ExplicitCastExpr>(other->IgnoreParenImpCasts()) &&
        !addressedFields(side, base).empty())
      nodes.derive(valueOf(side), CF_FLOW_MOVE,
                   {0, sizeBytes(context, side->getType()->getPointeeType())});
  }
}

// `(char *)&p->b - (char *)p`, or less another field's address; also `(char *)(p + 1) - p->text`.
Value Expressions::evaluateDistance(const Expr *to, const Expr *from) {
  const Expr *base = nullptr;
  Value offsets = offsetsOf(addressedFields(to, base));
  auto starts = addressedFields(from, base);
  const RecordDecl *whole = definitionOf(to->IgnoreParenCasts()->getType()->getPointeeType());
  if (!offsets.empty() || (!starts.empty() && owningRecord(starts.front()) == whole))
    addSources(offsets, offsetsOf(starts));
  return offsets;
}

// Where a pointer is left, a `uintptr_t` that is taken off may be a step as well as an address.
Value Expressions::subtractAddress(const Operand &one, const Operand &other, bool becomesPointer) {
  Value value = evaluateDistance(one.expression, other.expression);
  if ((one.type->isPointerType() || becomesPointer) && !other.type->isPointerType() &&
      (!other.expression->IgnoreParenCasts()->getType()->isPointerType() ||
       !fieldsOfOffset(context, other.expression).empty()))
    addSources(value, conversions.move(one.value, other, /*subtracts=*/true,
                                       stepBytes(context, one.type)));
  return value;
}

Value Expressions::combineNumbers(BinaryOperatorKind kind, const Operand &one,
                                  const Operand &other) {
  Value value = one.value;
  if (kind == BO_Add || kind == BO_Sub || kind == BO_Mul || kind == BO_Or)
    addSources(value, kind == BO_Or ? other.value : asNumber(other.value));
  else if (kind != BO_And && kind != BO_Xor && kind != BO_Shl)
    return {};
  // One less than an alignment only rounds a size up.
  int64_t addend =
      kind == BO_Add && !value.empty() ? constantValue(context, other.expression).value_or(-1) : -1;
  bool addsNoRoom = addend == 0 || (addend >= 3 && llvm::isPowerOf2_64(addend + 1));
  if ((kind == BO_Add && !addsNoRoom) || kind == BO_Sub)
    for (Source &source : value)
      source.isSummed = true;
  if (value.size() > MaxSources)
    value = {{nodes.single(value)}};
  return kind == BO_Mul || kind == BO_Shl ? asNumber(value) : value;
}

Value Expressions::evaluateArithmetic(const BinaryOperator *binary, const Value &left) {
  BinaryOperatorKind kind = binary->isCompoundAssignmentOp()
                                ? BinaryOperator::getOpForCompoundAssignment(binary->getOpcode())
                                : binary->getOpcode();
  Operand one{left, binary->getLHS()->getType(), binary->getLHS()};
  Operand other = operandOf(binary->getRHS());
  const auto *cast = dyn_cast_or_null<CastExpr>(parent(/*skipsCasts=*/false));
  bool isRestored = cast && cast->getCastKind() == CK_IntegralToPointer;
  if (kind == BO_Sub &&
      (other.type->isPointerType() || (isAddress(one.expression) && isAddress(other.expression))))
    return subtractAddress(one, other, isRestored);
  if (kind == BO_Add &&
      (other.type->isPointerType() || (isAddress(other.expression) && !isAddress(one.expression))))
    std::swap(one, other);
  if ((kind == BO_Add || kind == BO_Sub) && (isAddress(one.expression) || isRestored))
    return conversions.move(one.value, other, kind == BO_Sub, stepBytes(context, one.type),
                            binary->isCompoundAssignmentOp());
  // An address may be hidden by a mask or a shift, and be restored later.
  if ((kind == BO_Shl || kind == BO_Shr) &&
      (isShiftedIntoPointer(path) || isAddress(one.expression)))
    return one.value;
  if ((kind == BO_And || kind == BO_Xor) && (isRestored || isAddress(other.expression)))
    kind = BO_Or;
  return combineNumbers(kind, one, other);
}

Expressions::Meaning Expressions::evaluateBinary(const BinaryOperator *binary) {
  if (binary->isCommaOp())
    return meaningOf(binary->getRHS());
  if ((binary->isRelationalOp() || binary->getOpcode() == BO_Sub) &&
      binary->getRHS()->getType()->isPointerType())
    addPlacesInArray(binary);
  if (binary->isPtrMemOp() || binary->isComparisonOp() || binary->isLogicalOp() ||
      (binary->isAdditiveOp() && isPrefetch(parent(/*skipsCasts=*/true))))
    return {};
  if (!binary->isAssignmentOp())
    return {evaluateArithmetic(binary, valueOf(binary->getLHS()))};
  QualType type = binary->getLHS()->getType();
  Place target = meaningOf(binary->getLHS()).place;
  Value value = binary->isCompoundAssignmentOp()
                    ? evaluateArithmetic(binary, places.load(target, type))
                    : valueOf(binary->getRHS());
  places.store(target, type, value);
  // After `top = heap = malloc(size)` the two point to the same memory.
  if (value.empty() && target.named && carrierOf(context, type).isUntyped())
    value = places.load(target, type);
  return {value, target};
}

Value Expressions::evaluateCall(const CallExpr *expression) {
  Call call{expression->getDirectCallee(),
            {},
            {},
            expression->getType(),
            onlyTestsForZero(parent(/*skipsCasts=*/true))};
  if (expression->isGLValue())
    call.resultType = context.getLValueReferenceType(call.resultType);
  for (const Expr *argument : expression->arguments())
    call.arguments.push_back(operandOf(argument));
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(expression)) {
    if (const Expr *object = member->getImplicitObjectArgument())
      call.object = {carrierOf(context, object->getType()).kind == Carrier::Container
                         ? valueOf(object)
                         : Value(),
                     object->getType()->isPointerType() ? object->getType()
                                                        : context.getPointerType(object->getType()),
                     object};
  } else if (isa<CXXOperatorCallExpr>(expression) && isa_and_nonnull<CXXMethodDecl>(call.callee) &&
             call.arguments.size() > call.callee->getNumParams()) {
    call.object = call.arguments.front();
    call.arguments.erase(call.arguments.begin());
  }
  if (call.callee)
    return calls.direct(call);
  QualType type = expression->getCallee()->getType();
  if (type->isSpecificPlaceholderType(BuiltinType::BoundMember))
    type = Expr::findBoundMemberType(expression->getCallee());
  const FunctionType *pointed = type.isNull() ? nullptr : functionBehind(type);
  return pointed ? calls.indirect(pointed, call.arguments) : Value();
}

Value Expressions::evaluateList(const Expr *list) {
  Carrier carrier = carrierOf(context, list->getType());
  if (definitionOf(list->getType()) && carrier.kind != Carrier::Container)
    forEachInitializedField(list, [&](const FieldDecl *field, const Expr *value) {
      places.initialize(field, valueOf(value));
    });
  if (!carrier || carrier.kind == Carrier::ToStruct)
    return {};
  // An array's value is the address of its elements.
  Value value;
  Node array = list->getType()->isArrayType() ? nodes.fresh() : 0;
  for (const Stmt *child : list->children())
    if (const auto *element = cast_or_null<Expr>(child);
        array && element && !element->getType()->isArrayType())
      nodes.flow(carrierOf(context, element->getType()).kind == Carrier::ToStruct
                     ? Value()
                     : valueOf(element),
                 array, CF_FLOW_STORE);
    else if (value.size() <= MaxSources)
      addSources(value, valueOf(element));
  if (array)
    value.push_back({array});
  return value;
}

Value Expressions::evaluateNew(const CXXNewExpr *allocation) {
  const FunctionDecl *allocator = allocation->getOperatorNew();
  Value memory;
  if (allocator && allocator->isReservedGlobalPlacementOperator()) {
    memory = valueOf(allocation->getPlacementArg(0));
  } else if (allocator && isAnalysed(allocator)) {
    Operand size{sizeOf(definitionOf(allocation->getAllocatedType())), context.getSizeType()};
    Call call{allocator, {size}, {}, context.VoidPtrTy};
    for (const Expr *argument : allocation->placement_arguments())
      call.arguments.push_back(operandOf(argument));
    memory = calls.direct(call);
  }
  return conversions.convert({memory, context.VoidPtrTy}, allocation->getType());
}

// A va_list may be handed on, so the arguments of all variadic functions come out of each.
Value Expressions::takeVariadic(QualType type) {
  Value rest{{nodes.sharedSlot("...")}};
  if (function && function->isVariadic())
    rest.push_back({nodes.variadicArguments()});
  return conversions.convert({rest, type->isPointerType() ? context.VoidPtrTy : type}, type);
}

Value Expressions::sizeOf(const RecordDecl *record) {
  if (!record || isInSystemHeader(record))
    return {};
  Node size = nodes.fresh();
  nodes.add(CF_FACT_SIZE, size, record);
  return {{size}};
}

Expressions::Meaning Expressions::evaluateOther(const Expr *expression) {
  QualType type = expression->getType();
  if (const RecordDecl *record = measuredRecord(context, expression))
    return {sizeOf(record)};
  if (spellsOutBytes(expression)) {
    Value data{{nodes.fresh()}};
    nodes.use(data, {CF_BYTES_MAPPED, "a string literal"});
    return {{}, Place::at(data)};
  }
  if (isa<OffsetOfExpr>(expression))
    return {offsetsOf(fieldsOfOffset(context, expression))};
  if (isa<InitListExpr, CXXParenListInitExpr>(expression) && !expression->isGLValue())
    return {evaluateList(expression)};
  if (const auto *allocation = dyn_cast<CXXNewExpr>(expression))
    return {evaluateNew(allocation)};
  if (const auto *deletion = dyn_cast<CXXDeleteExpr>(expression);
      deletion && precedesDefinition(context, deletion, function))
    nodes.use(conversions.erase(operandOf(deletion->getArgument())), {CF_BYTES_FREED, "delete"});
  if (const auto *construction = dyn_cast<CXXConstructExpr>(expression)) {
    Call call{construction->getConstructor(), {}, {}, type};
    for (const Expr *argument : construction->arguments())
      call.arguments.push_back(operandOf(argument));
    return {calls.direct(call)};
  }
  if (const auto *atomic = dyn_cast<AtomicExpr>(expression)) {
    SmallVector<Operand> others;
    for (const Stmt *child : llvm::drop_begin(atomic->children()))
      others.push_back(operandOf(cast<Expr>(child)));
    return {calls.exchange(operandOf(atomic->getPtr()), others, type)};
  }
  if (isa<VAArgExpr>(expression))
    return {takeVariadic(type)};
  if (const auto *lambda = dyn_cast<LambdaExpr>(expression)) {
    for (const LambdaCapture &capture : lambda->captures())
      if (lambda->isInitCapture(&capture))
        initialize(cast<VarDecl>(capture.getCapturedVar()));
    return {};
  }
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expression))
    return meaningOf(opaque->getSourceExpr());
  if (const auto *statements = dyn_cast<StmtExpr>(expression))
    return meaningOf(
        statements->getSubStmt()->body_empty() ? nullptr : statements->getSubStmt()->body_back());
  return evaluateParts(expression);
}

// Parentheses, temporaries, choices and the like have the meanings of their parts.
Expressions::Meaning Expressions::evaluateParts(const Expr *expression) {
  QualType type = expression->getType();
  SmallVector<const Stmt *> parts;
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression))
    parts = {choice->getTrueExpr(), choice->getFalseExpr()};
  else
    addChildren(expression, parts);
  const auto *only = parts.size() == 1 ? dyn_cast_or_null<Expr>(parts.front()) : nullptr;
  if (only && only->isGLValue() == expression->isGLValue())
    return meaningOf(only);
  Value value;
  for (const Stmt *part : parts)
    addSources(value, valueOf(dyn_cast_or_null<Expr>(part)));
  if (!expression->isGLValue())
    return {carrierOf(context, type) ? value : Value()};
  Carrier::Kind kind = carrierOf(context, type).kind;
  if (only && kind != Carrier::Container && !type->isArrayType())
    value = kind == Carrier::ToStruct ? Value() : nodes.derive(value, CF_FLOW_POINT);
  return {{}, Place::at(value)};
}

Expressions::Meaning Expressions::evaluate(const Expr *expression) {
  if (const auto *reference = dyn_cast<DeclRefExpr>(expression)) {
    nodes.location = reference->getLocation();
    return evaluateName(reference);
  }
  if (const auto *member = dyn_cast<MemberExpr>(expression)) {
    nodes.location = member->getMemberLoc();
    if (!isa<FieldDecl, VarDecl>(member->getMemberDecl()))
      return {};
    Place place = places.of(member->getMemberDecl(), member);
    // What a pair or an optional holds is part of its own value.
    if (isInStandardLibrary(member->getMemberDecl()) &&
        carrierOf(context, member->getBase()->getType()).kind == Carrier::Container)
      place = Place::at(valueOf(member->getBase()));
    return member->isGLValue() ? Meaning{{}, place}
                               : Meaning{places.load(place, member->getType())};
  }
  if (const auto *cast = dyn_cast<CastExpr>(expression)) {
    if (const auto *written = dyn_cast<CStyleCastExpr>(cast))
      nodes.location = written->getLParenLoc();
    return evaluateCast(cast);
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(expression))
    return evaluateUnary(unary);
  if (const auto *binary = dyn_cast<BinaryOperator>(expression)) {
    nodes.location = binary->getOperatorLoc();
    return evaluateBinary(binary);
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
    Value array = meaningOf(element->getBase()).value;
    uint64_t elementBytes = std::max<uint64_t>(sizeBytes(context, element->getType()), 1);
    return {{},
            Place::at(conversions.move(array, operandOf(element->getIdx()), false, elementBytes),
                      array)};
  }
  nodes.location = expression->getExprLoc();
  if (const auto *call = dyn_cast<CallExpr>(expression)) {
    Value value = evaluateCall(call);
    return call->isGLValue() ? Meaning{{}, Place::at(value)} : Meaning{value};
  }
  return evaluateOther(expression);
}

} // namespace cachefrag::pins
