// The part of Calls that knows the C++ standard library.
#include "pins/flows/calls.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// An operator or a constructor goes by its class's name.
StringRef nameOfCallee(const FunctionDecl *callee) {
  if (callee->getIdentifier())
    return callee->getName();
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  return method ? identifierOf(method->getParent()) : "an operator of the standard library";
}

bool isStream(QualType type) {
  const auto *record = type.isNull() ? nullptr : type->getPointeeCXXRecordDecl();
  StringRef name = identifierOf(record);
  return record && (name.contains("stream") || name.contains("filebuf"));
}

// The struct that the first argument of std::bit_cast or std::as_bytes is, or spans.
const RecordDecl *reinterpretedRecord(QualType type) {
  type = type.getNonReferenceType();
  const auto *span = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (span && isInStandardLibrary(span) && span->getTemplateArgs().size() &&
      span->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
    type = span->getTemplateArgs()[0].getAsType();
  const RecordDecl *record = definitionOf(type);
  return record && !isInSystemHeader(record) ? record : nullptr;
}

// The plain pointer that a smart one stands for; any other type as it is.
QualType asPlainPointer(const ASTContext &context, QualType type) {
  if (type.isNull())
    return type;
  QualType object = type->getPointeeType().isNull() ? type : type->getPointeeType();
  const auto *smart = dyn_cast_or_null<ClassTemplateSpecializationDecl>(object->getAsRecordDecl());
  if (!smart || !isInStandardLibrary(smart) || identifierOf(smart).take_back(4) != "_ptr" ||
      smart->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return type;
  return context.getPointerType(smart->getTemplateArgs()[0].getAsType());
}

// Null unless the type is a unique_ptr, or leads to one.
QualType deleterOf(QualType type) {
  if (!type.isNull() && !type->getPointeeType().isNull())
    type = type->getPointeeType();
  const auto *owner = dyn_cast_or_null<ClassTemplateSpecializationDecl>(definitionOf(type));
  return identifierOf(owner) == "unique_ptr" && isInStandardLibrary(owner)
             ? owner->getTemplateArgs()[1].getAsType()
             : QualType();
}

// Those of a lambda or another function object of the program's own.
SmallVector<const FunctionDecl *> callOperatorsOf(QualType type) {
  SmallVector<const FunctionDecl *> operators;
  const RecordDecl *record = definitionOf(type);
  if (!record || isInStandardLibrary(record))
    return operators;
  for (const NamedDecl *found :
       record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call)))
    if (const auto *generic = dyn_cast<FunctionTemplateDecl>(found))
      llvm::append_range(operators, generic->specializations());
    else if (const auto *function = dyn_cast<FunctionDecl>(found))
      operators.push_back(function);
  return operators;
}

// Of pointers to classes only a member's matters, since its neighbours may be in the range.
bool mayStartRange(const Operand &pointer, const Carrier &carrier, StringRef callee) {
  const Expr *base = nullptr;
  return carrier.kind == Carrier::ToScalars ||
         (carrier.kind != Carrier::ToVoid && !callee.contains("atomic") && pointer.expression &&
          !addressedFields(pointer.expression, base).empty());
}

// Whether the result depends on the order of what its containers hold: it ranks them, hashes one,
// or sums up a range.
bool examinesContent(const Call &call, StringRef name) {
  if (OverloadedOperatorKind kind = call.callee->getOverloadedOperator())
    return name == "hash" ||
           llvm::is_contained({OO_Less, OO_Greater, OO_LessEqual, OO_GreaterEqual, OO_Spaceship},
                              kind);
  return call.arguments.size() > 2 && call.arguments[0].type->isRecordType() &&
         call.arguments[0].type == call.arguments[1].type && call.resultType->isArithmeticType();
}

void pinReinterpreted(Nodes &nodes, const Call &call, StringRef name) {
  if (name != "bit_cast" && name != "as_bytes" && name != "as_writable_bytes")
    return;
  for (QualType type : {argumentAt(call, 0).type, call.resultType})
    if (const RecordDecl *record = reinterpretedRecord(type))
      nodes.facts.pinAll(CF_PIN_PREFIX, record, "its bytes pass through std::" + name,
                         nodes.location, CF_DECLARED_WHOLE);
}

} // namespace

// A plain pointer with a count, or with another like it, is a range.
void Calls::addStandardRanges(const Call &call, StringRef name) {
  Value length;
  uint64_t bytes = 0;
  unsigned bounds = 0;
  for (const Operand &argument : call.arguments) {
    Carrier carrier = carrierOf(context, argument.type);
    bounds += carrier.kind == Carrier::Number || argument.type->isPointerType();
    if (carrier.kind == Carrier::Number) {
      addSources(length, argument.value);
      bytes = std::max<int64_t>(constantValue(context, argument.expression).value_or(0), 0);
    }
  }
  bool isTransfer = isStream(call.object.type) || isStream(argumentAt(call, 0).type);
  for (const Operand &argument : call.arguments) {
    Carrier carrier = carrierOf(context, argument.type);
    bool isPointer = argument.type->isPointerType();
    if (isTransfer &&
        (carrier.kind == Carrier::Container || (carrier.kind == Carrier::ToBytes && bounds > 1)))
      nodes.use(argument.value,
                {CF_BYTES_EXTERNAL, name, nodes.single(length), isPointer ? bytes : 0});
    else if (carrier.kind == Carrier::Container && examinesContent(call, name))
      nodes.use(argument.value, {CF_BYTES_EXAMINED, name, 0, 0, CF_BYTES_OF_RANGE});
    else if (isPointer && carrier.kind == Carrier::ToBytes)
      nodes.use(argument.value, {bounds > 1 ? CF_BYTES_EXAMINED : CF_BYTES_TEXT, name,
                                 nodes.single(length), bytes, CF_BYTES_OF_RANGE});
    else if (isPointer && bounds > 1 && mayStartRange(argument, carrier, name))
      nodes.use(
          nodes.derive(argument.value, CF_FLOW_MOVE, {0, sizeBytes(context, carrier.pointee)}),
          {CF_BYTES_READ, {}, 0, sizeBytes(context, carrier.pointee)});
  }
}

// All smart pointers to void share one slot. Returns the call's value where it comes from there.
Value Calls::addSmartPointers(const Call &call, StringRef name) {
  auto isToVoid = [&](QualType type) {
    QualType plain = asPlainPointer(context, type);
    return plain != type && plain->isVoidPointerType();
  };
  const Operand &first = argumentAt(call, 0);
  Operand given{first.value, asPlainPointer(context, first.type)};
  QualType result = asPlainPointer(context, call.resultType);
  auto slot = [&] { return nodes.sharedSlot("a smart pointer to void"); };
  if (isToVoid(call.object.type) || isToVoid(call.resultType))
    nodes.flow(conversions.erase(given), slot());
  if (isToVoid(call.object.type) || isToVoid(first.type))
    return conversions.convert({{{slot()}}, context.VoidPtrTy}, result);
  if (name == "reinterpret_pointer_cast")
    return conversions.convert(given, result);
  return {};
}

// If the type can be called, its untyped parameters get the data.
void Calls::callFromLibrary(QualType callable, const Expr *expression,
                            llvm::function_ref<Value()> data) {
  auto run = [&](const FunctionType *type, const FunctionDecl *function) {
    Call call{function, {}, {}, type->getReturnType()};
    for (QualType parameter : parametersOf(type)) {
      Value value = parameter.getNonReferenceType()->isVoidPointerType() ? data() : Value();
      call.arguments.push_back(
          {parameter->isReferenceType() ? nodes.derive(value, CF_FLOW_POINT) : value, parameter});
    }
    if (llvm::any_of(call.arguments, [](const Operand &one) { return !one.value.empty(); }))
      function ? direct(call) : indirect(type, call.arguments);
  };
  if (callable.isNull())
    return;
  callable = callable.getNonReferenceType();
  if (const FunctionType *type = functionBehind(callable))
    run(type, namedFunction(expression));
  for (const FunctionDecl *function : callOperatorsOf(callable))
    run(function->getType()->castAs<FunctionType>(), function);
}

// An algorithm, a thread or a smart pointer calls its function with any pointer that it is given.
void Calls::addStandardCallbacks(const Call &call) {
  auto data = [&] {
    Value pointers;
    for (const Operand &argument : call.arguments) {
      Carrier::Kind kind = carrierOf(context, argument.type).kind;
      QualType plain = argument.type.getNonReferenceType();
      if (kind == Carrier::ToVoid)
        addSources(pointers, argument.value);
      else if (carrierOf(context, plain).kind == Carrier::ToStruct && plain->isPointerType())
        addSources(pointers, conversions.erase({{}, plain}));
      else if (kind == Carrier::Container || kind == Carrier::ToScalars)
        addSources(pointers, nodes.derive(argument.value, CF_FLOW_LOAD));
    }
    return pointers;
  };
  for (const Operand &argument : call.arguments)
    callFromLibrary(argument.type, argument.expression, data);
  for (QualType owner : {call.object.type, call.resultType})
    callFromLibrary(deleterOf(owner), nullptr, data);
}

// The standard library's templates keep the types of what they are given, so only untyped
// pointers and bytes need following: whatever a call is given may end up in its containers.
Value Calls::standard(const Call &call) {
  StringRef name = nameOfCallee(call.callee);
  pinReinterpreted(nodes, call, name);
  if (call.callee->getOverloadedOperator() == OO_Call && name == "function")
    return indirect(call.callee->getType()->castAs<FunctionType>(), call.arguments);
  addStandardRanges(call, name);
  addStandardCallbacks(call);

  Carrier result = carrierOf(context, call.resultType);
  Value held =
      carrierOf(context, call.object.type).kind == Carrier::Container ? call.object.value : Value();
  if (held.empty() && result.kind == Carrier::Container)
    held = {{nodes.fresh()}};
  Value passed = addSmartPointers(call, name);
  // What is done to the numbers in a container is not followed.
  if (name == "data" && result.kind == Carrier::ToScalars && !result.pointee->isPointerType())
    passed = nodes.unseenMemory("a container of numbers");
  for (const Operand &argument : call.arguments) {
    Carrier carrier = carrierOf(context, argument.type);
    bool isUntypedPointer = carrier.kind == Carrier::ToScalars && carrier.pointee->isPointerType();
    if (carrier.kind == Carrier::Container || isUntypedPointer)
      nodes.copyContent(held, argument.value);
    else if (carrier.kind == Carrier::ToVoid)
      nodes.flow(argument.value, nodes.single(held), CF_FLOW_STORE);
    if (carrier.kind == result.kind || (result.kind == Carrier::Container && carrier.isUntyped()))
      addSources(passed, argument.value);
  }
  if (result.kind == Carrier::ToVoid)
    addSources(passed, nodes.derive(held, CF_FLOW_LOAD));
  else if (result.kind == Carrier::ToBytes &&
           (!call.arguments.empty() || call.callee->getOverloadedOperator() == OO_Star))
    addSources(passed, nodes.derive(held, CF_FLOW_MOVE, {0, 1}));
  else if (result.kind != Carrier::Number && result.kind != Carrier::ToStruct)
    addSources(passed, held);
  return result ? passed : Value();
}

} // namespace cachefrag::pins
