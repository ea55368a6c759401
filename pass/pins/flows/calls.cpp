#include "pins/flows/calls.h"

#include "pins/facts/code.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// A list of strings, such as getopt's, is declared as a pointer to constant pointers.
bool takesArray(const ParmVarDecl *parameter) {
  QualType element = parameter->getType()->getPointeeType();
  return parameter->getOriginalType()->isArrayType() ||
         (!element.isNull() && element->isPointerType() && element.isConstQualified());
}

bool isVariadic(const Call &call, size_t index) {
  return call.callee->isVariadic() && index >= call.callee->getNumParams();
}

// How many are followed into a function that is declared as `int f();`.
constexpr size_t MaxUndeclaredParameters = 8;

// Null where the type takes no such argument. `int (*)()` and `int (*)(...)` take any.
QualType parameterAt(const FunctionType *type, size_t index, QualType undeclared) {
  const auto *prototype = dyn_cast<FunctionProtoType>(type);
  if (prototype && index < prototype->getNumParams())
    return prototype->getParamType(index);
  return !prototype || prototype->isVariadic() ? undeclared : QualType();
}

// The size of the field in `&p->count`, if that is a number. Else 0.
uint64_t addressedNumberBytes(const ASTContext &context, const Expr *address) {
  const Expr *base = nullptr;
  auto fields = address ? addressedFields(address, base) : SmallVector<const FieldDecl *, 2>();
  return !fields.empty() && fields.back()->getType()->isArithmeticType()
             ? sizeBytes(context, fields.back()->getType())
             : 0;
}

// A variable or a field of just that type, which is all that most arguments lead to.
bool isOwnAddress(const Expr *argument) {
  argument = argument->IgnoreParenImpCasts();
  const auto *address = dyn_cast<UnaryOperator>(argument);
  bool takesAddress = address && address->getOpcode() == UO_AddrOf;
  const Expr *object = takesAddress ? address->getSubExpr()->IgnoreParens() : argument;
  const auto *name = dyn_cast<DeclRefExpr>(object);
  const auto *member = dyn_cast<MemberExpr>(object);
  const ValueDecl *declared = member ? member->getMemberDecl() : name ? name->getDecl() : nullptr;
  return declared && !declared->getType()->isReferenceType() &&
         (takesAddress || !declared->getType()->isPointerType());
}

} // namespace

const FunctionDecl *namedFunction(const Expr *expression) {
  expression = expression ? expression->IgnoreParenCasts() : nullptr;
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(expression))
    expression = unary->getSubExpr()->IgnoreParenCasts();
  const auto *reference = dyn_cast_or_null<DeclRefExpr>(expression);
  return reference ? dyn_cast<FunctionDecl>(reference->getDecl()) : nullptr;
}

const Operand &argumentAt(const Call &call, int index) {
  static const Operand missing;
  return index >= 0 && size_t(index) < call.arguments.size() ? call.arguments[index] : missing;
}

// A library's body has no facts, but it uses what a typed pointer leads to.
void Calls::usePointees(const Call &call) {
  for (const Operand &argument : call.arguments)
    if (Carrier carrier = carrierOf(context, argument.type); carrier.kind == Carrier::ToScalars &&
                                                             argument.expression &&
                                                             !isOwnAddress(argument.expression))
      conversions.useAs(argument.value, carrier.pointee);
}

Value Calls::direct(const Call &call) {
  if (isAnalysed(call.callee))
    return ordinary(call);
  usePointees(call);
  if (std::optional<LibraryFunction> function = findLibraryFunction(call.callee))
    return library(call, *function);
  if (isInStandardLibrary(call.callee))
    return standard(call);
  // Another library's `void *` beside a callback is the callback's own data.
  if (isInSystemHeader(call.callee) && callBack(call, call.arguments, false)) {
    Call rest = call;
    for (Operand &argument : rest.arguments)
      if (carrierOf(context, argument.type).kind == Carrier::ToVoid &&
          !argument.type->getPointeeType().isConstQualified())
        argument.value.clear();
    return ordinary(rest);
  }
  return ordinary(call);
}

// Numbers are left out. Sizes are often logged, and would seem to reach all that is formatted.
Value Calls::asVariadic(const Operand &argument) {
  return carrierOf(context, argument.type).kind == Carrier::Number ? Value()
                                                                   : conversions.erase(argument);
}

Value Calls::ordinary(const Call &call) {
  if (call.callee->isTrivial() || call.callee->isDefaulted())
    return {};
  SmallVector<Node> arguments;
  for (auto [index, argument] : llvm::enumerate(call.arguments))
    arguments.push_back(
        nodes.single(isVariadic(call, index) ? asVariadic(argument) : argument.value));
  if (!isAnalysed(call.callee)) {
    unsigned declared = call.callee->isExternC() ? CF_HANDED_AS_DECLARED : 0;
    for (auto [index, argument] : llvm::enumerate(call.arguments))
      unseen.addHanded(call.callee, argument.type, isVariadic(call, index) ? 0 : declared);
    unseen.addHanded(call.callee, call.object.type);
    unseen.addHanded(call.callee, call.resultType, declared);
  }
  Node result = nodes.call(call.callee, arguments);
  return carrierOf(context, call.resultType) ? Value{{result}} : Value();
}

Value Calls::indirect(const FunctionType *type, ArrayRef<Operand> arguments) {
  std::string signature = signatureOf(context, type);
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    Carrier::Kind kind = carrierOf(context, argument.type).kind;
    bool isDeclared = index < parametersOf(type).size();
    if (isDeclared && kind == Carrier::ToStruct)
      continue;
    Value value = isDeclared ? argument.value : conversions.erase(argument);
    nodes.flow(value, nodes.sharedSlot(signature + Twine(index)));
    if (!isDeclared && kind != Carrier::Number)
      nodes.flow(value, nodes.sharedSlot("..."));
  }
  Carrier result = carrierOf(context, type->getReturnType());
  return result && result.kind != Carrier::ToStruct ? Value{{nodes.sharedSlot(signature)}}
                                                    : Value();
}

void Calls::connect(const FunctionType *type, const FunctionDecl *function,
                    const FunctionType *targetType) {
  std::string signature = signatureOf(context, type);
  if (function)
    targetType = function->getType()->castAs<FunctionType>();
  Call call{function, {}, {}, targetType->getReturnType()};
  size_t count = std::max(parametersOf(type).size(), parametersOf(targetType).size());
  if (function && isa<FunctionNoProtoType>(targetType))
    count = std::max(count, MaxUndeclaredParameters);
  for (size_t index = 0; index < count; index++) {
    QualType given = parameterAt(type, index, context.VoidPtrTy);
    QualType taken = parameterAt(targetType, index, given);
    if (given.isNull() || taken.isNull())
      break;
    Operand argument{{}, given};
    if (Carrier carrier = carrierOf(context, given); carrier && carrier.kind != Carrier::ToStruct)
      argument.value = {{nodes.sharedSlot(signature + Twine(index))}};
    call.arguments.push_back({conversions.convert(argument, taken), taken});
  }
  Operand result{function ? direct(call) : indirect(targetType, call.arguments), call.resultType};
  Value converted = conversions.convert(result, type->getReturnType());
  if (carrierOf(context, type->getReturnType()).kind != Carrier::ToStruct)
    nodes.flow(converted, nodes.sharedSlot(signature));
}

Value Calls::exchange(const Operand &pointer, ArrayRef<Operand> others, QualType resultType) {
  Carrier target = carrierOf(context, pointer.type);
  if (target.kind == Carrier::ToScalars && !target.pointee->isPointerType())
    nodes.use(pointer.value, {CF_BYTES_READ,
                              {},
                              0,
                              sizeBytes(context, target.pointee),
                              0,
                              nodes.facts.typeHash(target.pointee)});
  if (target.kind != Carrier::ToScalars || !carrierOf(context, target.pointee))
    return {};
  Node address = nodes.single(pointer.value);
  for (Operand other : others) {
    // A number is mostly added to a total.
    for (Source &source : other.value)
      source.isSummed = other.type->isIntegerType();
    if (plainType(other.type) == target.pointee)
      nodes.flow(other.value, address, CF_FLOW_STORE);
    else if (other.type->isPointerType())
      nodes.copyContent(other.value, pointer.value);
  }
  return carrierOf(context, resultType) ? nodes.derive(pointer.value, CF_FLOW_LOAD) : Value();
}

bool Calls::callBack(const Call &call, ArrayRef<Operand> with, bool isInOrder) {
  Operand anyData{{}, context.VoidPtrTy};
  for (const Operand &data : with)
    if (carrierOf(context, data.type).kind == Carrier::ToVoid)
      addSources(anyData.value, data.value);
  bool hasCallback = false;
  for (const Operand &argument : call.arguments) {
    Carrier callback = carrierOf(context, argument.type);
    if (callback.kind != Carrier::ToFunction)
      continue;
    hasCallback = true;
    const FunctionDecl *function = namedFunction(argument.expression);
    const auto *type = (function ? function->getType() : callback.pointee)->castAs<FunctionType>();
    ArrayRef<QualType> declared = parametersOf(callback.pointee->castAs<FunctionType>());
    Call back{function, {}, {}, type->getReturnType()};
    for (auto [given, taken] : llvm::zip(declared, parametersOf(type))) {
      size_t index = back.arguments.size();
      const Operand &data = isInOrder && index < with.size() ? with[index] : anyData;
      back.arguments.push_back(
          {given->isVoidPointerType() ? conversions.convert({data.value, given}, taken) : Value(),
           taken});
    }
    nodes.flow(function ? direct(back) : indirect(type, back.arguments),
               type->getReturnType()->isVoidPointerType() ? nodes.sharedSlot("thread") : 0);
  }
  return hasCallback;
}

void Calls::useBytes(const Call &call, const LibraryFunction &function, cf_use_of_bytes kind,
                     const Value &data) {
  Value length;
  uint64_t bytes = function.length == LibraryFunction::None ? 0 : 1;
  for (int index : {function.length, function.count})
    if (index != LibraryFunction::None) {
      addSources(length, argumentAt(call, index).value);
      bytes *= constantValue(context, argumentAt(call, index).expression).value_or(0);
    }
  nodes.use(length, {CF_BYTES_COUNTED});
  nodes.use(data, {kind, function.name, nodes.single(length), bytes,
                   length.empty() ? unsigned(CF_BYTES_LITERAL) : 0});
}

void Calls::useAllBytes(const Call &call, const LibraryFunction &function, cf_use_of_bytes kind) {
  bool takesAnyPointer = function.data == LibraryFunction::None;
  auto holdsSize = [](const Operand &argument) {
    return argument.expression && mentions(argument.expression, [](const Stmt *part) {
             return isa<UnaryExprOrTypeTraitExpr>(part);
           });
  };
  // A request to the system that is given one number and no size, as a futex is, uses just that.
  bool usesNumbersAlone =
      takesAnyPointer && kind == CF_BYTES_EXTERNAL && llvm::none_of(call.arguments, holdsSize);
  for (auto [index, argument] : llvm::enumerate(call.arguments)) {
    uint64_t bytes = usesNumbersAlone ? addressedNumberBytes(context, argument.expression) : 0;
    if (bytes)
      nodes.use(argument.value, {kind, function.name, 0, bytes});
    else if (takesAnyPointer || function.data == int(index))
      useBytes(call, function, kind, conversions.erase(argument));
  }
}

void Calls::usePair(const Call &call, const LibraryFunction &function, cf_use_of_bytes kind) {
  for (int index : {0, 1})
    useBytes(call, function, kind, argumentAt(call, index).value);
  nodes.copyContent(argumentAt(call, 0).value, argumentAt(call, 1).value);
}

void Calls::useAllocatedSizes(const Call &call) {
  for (const Operand &argument : call.arguments)
    if (carrierOf(context, argument.type).kind == Carrier::Number)
      nodes.use({{nodes.single(argument.value)}}, {CF_BYTES_COUNTED, {}, 0, 0, CF_BYTES_ALLOCATED});
}

Value Calls::remember(const Call &call) {
  Node slot = nodes.sharedSlot("thread");
  for (const Operand &argument : call.arguments)
    if (Carrier::Kind kind = carrierOf(context, argument.type).kind; kind == Carrier::ToVoid)
      nodes.flow(argument.value, slot);
    else if (kind == Carrier::ToScalars)
      nodes.flow({{slot}}, nodes.single(argument.value), CF_FLOW_STORE);
  return carrierOf(context, call.resultType).isPointer() ? Value{{slot}} : Value();
}

bool Calls::mapsAFile(const Call &call) const {
  constexpr int FlagsIndex = 3;
  constexpr int DescriptorIndex = 4;
  constexpr int64_t MapAnonymous = 0x20;
  return constantValue(context, argumentAt(call, DescriptorIndex).expression) != -1 &&
         !(constantValue(context, argumentAt(call, FlagsIndex).expression).value_or(0) &
           MapAnonymous);
}

// An address that is printed into a string may be scanned out of it again.
void Calls::addFormatted(const Operand &argument, StringRef name) {
  Carrier carrier = carrierOf(context, argument.type);
  if (carrier.kind == Carrier::Number && name.contains("printf"))
    nodes.use(argument.value, {CF_BYTES_PRINTED});
  else if (carrier.kind == Carrier::ToVoid && (name == "sprintf" || name == "snprintf"))
    nodes.flow(argument.value, nodes.sharedSlot("%p"));
  else if (carrier.kind == Carrier::ToScalars && carrier.pointee->isVoidPointerType())
    nodes.flow({{nodes.sharedSlot("%p")}}, nodes.single(argument.value), CF_FLOW_STORE);
}

Value Calls::typedLibrary(const Call &call, const LibraryFunction &function) {
  StringRef name = function.name;
  bool hasCallback = callBack(call, call.arguments, false);
  Value strings;
  for (auto [index, argument] : llvm::enumerate(call.arguments)) {
    Carrier::Kind kind = carrierOf(context, argument.type).kind;
    const ParmVarDecl *parameter =
        index < call.callee->getNumParams() ? call.callee->getParamDecl(index) : nullptr;
    if (kind == Carrier::ToBytes) {
      nodes.use(argument.value, {CF_BYTES_TEXT, name});
      if (index == 0)
        strings = argument.value;
    } else if (!parameter) {
      addFormatted(argument, name);
    } else if (kind == Carrier::ToVoid && !hasCallback) {
      nodes.use(argument.value, {CF_BYTES_UNSEEN, name});
    } else if (function.data == int(index)
                   ? constantValue(context, argumentAt(call, function.count).expression) != 1
                   : (kind == Carrier::ToScalars || kind == Carrier::ToStruct) &&
                         takesArray(parameter)) {
      // As in pipe(&p->reader), or writev(fd, &p->head, 2).
      uint64_t bytes = sizeBytes(context, argument.type->getPointeeType());
      nodes.use(nodes.derive(argument.value, CF_FLOW_MOVE, {0, bytes}),
                {CF_BYTES_READ, {}, 0, bytes});
    }
  }
  bool isCopy = call.callee->hasAttr<RestrictAttr>(); // as strdup's result is
  return !isCopy && carrierOf(context, call.resultType).kind == Carrier::ToBytes ? strings
                                                                                 : Value();
}

Value Calls::library(const Call &call, const LibraryFunction &function) {
  using Role = LibraryFunction::Role;
  const Operand &first = argumentAt(call, 0);
  const Operand &data = argumentAt(call, function.data);
  bool returnsPointer = carrierOf(context, call.resultType).isPointer();
  switch (function.role) {
  case Role::Typed:
    return typedLibrary(call, function);
  case Role::Transfer:
  case Role::Examine:
    useAllBytes(call, function,
                function.role == Role::Transfer ? CF_BYTES_EXTERNAL : CF_BYTES_EXAMINED);
    break;
  case Role::Copy:
    usePair(call, function, CF_BYTES_MOVED);
    break;
  case Role::Compare:
    usePair(call, function, call.isOnlyTested ? CF_BYTES_EQUATED : CF_BYTES_EXAMINED);
    break;
  case Role::Fill:
    useBytes(call, function, CF_BYTES_MOVED, data.value);
    break;
  case Role::Free:
  case Role::Reallocate:
    nodes.use(first.value, {CF_BYTES_FREED, function.name});
    useAllocatedSizes(call);
    break;
  case Role::Allocate:
    useAllocatedSizes(call);
    return {};
  case Role::Map: {
    Value mapped{{nodes.fresh()}};
    if (mapsAFile(call))
      nodes.use(mapped, {CF_BYTES_MAPPED, function.name});
    return mapped;
  }
  case Role::Lookup:
    return nodes.unseenMemory(function.name);
  case Role::Sort:
    useBytes(call, function, CF_BYTES_MOVED, data.value);
    callBack(call, {data, data, call.arguments.empty() ? data : call.arguments.back()}, true);
    break;
  case Role::Search:
    callBack(call, {first, data}, true);
    return data.value;
  case Role::Atomic:
    return call.arguments.empty()
               ? Value()
               : exchange(first, ArrayRef(call.arguments).drop_front(), call.resultType);
  case Role::Remember:
    return remember(call);
  case Role::Harmless:
    return first.type.isNull() ? Value() : conversions.convert(first, call.resultType);
  }
  return returnsPointer ? first.value : Value();
}

} // namespace cachefrag::pins
