#include "pins/flows/carriers.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Deep enough for an iterator of a map of pairs.
constexpr unsigned MaxTemplateDepth = 4;

bool holdsUntyped(QualType type, unsigned depth);

bool holdsUntyped(const TemplateArgument &argument, unsigned depth) {
  if (argument.getKind() == TemplateArgument::Pack)
    return llvm::any_of(argument.pack_elements(),
                        [&](const TemplateArgument &one) { return holdsUntyped(one, depth); });
  return argument.getKind() == TemplateArgument::Type && holdsUntyped(argument.getAsType(), depth);
}

bool holdsUntyped(QualType type, unsigned depth) {
  const Type *core = plainType(type.getNonReferenceType())->getPointeeOrArrayElementType();
  if (depth && (isByte(QualType(core, 0)) || (core->isVoidType() && type->isPointerType()) ||
                core->isVoidPointerType()))
    return true;
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (!instance || depth == MaxTemplateDepth || !isInStandardLibrary(instance))
    return false;
  // What a container of strings holds is not followed further.
  if (depth && identifierOf(instance).take_front(5) == "basic")
    return false;
  return llvm::any_of(instance->getTemplateArgs().asArray(), [&](const TemplateArgument &argument) {
    return holdsUntyped(argument, depth + 1);
  });
}

} // namespace

Carrier carrierOf(const ASTContext &context, QualType type) {
  if (type.isNull())
    return {};
  type = plainType(type);
  if (type->isIntegerType())
    return {type->isBooleanType() || type->isEnumeralType() ? Carrier::Nothing : Carrier::Number,
            {}};
  if (type->isRecordType())
    return {holdsUntyped(type, 0) ? Carrier::Container : Carrier::Nothing, {}};
  if (!type->isPointerType() && !type->isReferenceType() && !type->isArrayType())
    return {};
  QualType pointee =
      plainType(context.getBaseElementType(type->isArrayType() ? type : type->getPointeeType()));
  if (pointee->isVoidType())
    return {Carrier::ToVoid, pointee};
  if (isByte(pointee))
    return {Carrier::ToBytes, pointee};
  if (pointee->isFunctionType())
    return {Carrier::ToFunction, pointee};
  if (const RecordDecl *record = pointee->getAsRecordDecl())
    return {holdsUntyped(pointee, 0) ? Carrier::Container : Carrier::ToStruct, pointee, record};
  const RecordDecl *record =
      pointee->isPointerType() ? plainType(pointee->getPointeeType())->getAsRecordDecl() : nullptr;
  return {record ? Carrier::ToStructPointers : Carrier::ToScalars, pointee, record};
}

const FunctionType *functionBehind(QualType type) {
  QualType pointee = type->isFunctionType() ? type : type->getPointeeType();
  return pointee.isNull() ? nullptr : pointee->getAs<FunctionType>();
}

ArrayRef<QualType> parametersOf(const FunctionType *type) {
  const auto *prototype = dyn_cast<FunctionProtoType>(type);
  return prototype ? prototype->param_types() : ArrayRef<QualType>();
}

std::string signatureOf(const ASTContext &context, const FunctionType *type) {
  std::string text;
  auto append = [&](QualType part) {
    Carrier carrier = carrierOf(context, part);
    text += char('a' + carrier.kind) + (carrier.record ? nameOf(carrier.record) : "") + ',';
  };
  append(type->getReturnType());
  llvm::for_each(parametersOf(type), append);
  return text;
}

} // namespace cachefrag::pins
