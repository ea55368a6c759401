#include "pins/facts/types.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag::pins {

QualType plainType(QualType type) {
  return type.getCanonicalType().getAtomicUnqualifiedType().getCanonicalType();
}

const RecordDecl *definitionOf(QualType type) {
  const RecordDecl *record = type.isNull() ? nullptr : plainType(type)->getAsRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  bool hasLayout = record && record->isCompleteDefinition() && !record->isInvalidDecl() &&
                   !record->isDependentType();
  return hasLayout ? record : nullptr;
}

QualType typeOf(const RecordDecl *record) {
  return record->getASTContext().getTypeDeclType(static_cast<const TypeDecl *>(record));
}

bool isByte(QualType type) {
  return type->isCharType() || type->isChar8Type() || type->isStdByteType();
}

uint64_t sizeBytes(const ASTContext &context, QualType type) {
  if (type->isReferenceType())
    type = context.VoidPtrTy;
  if (type->isIncompleteType() || type->isDependentType() || type->isFunctionType() ||
      type->isPlaceholderType() || type->isUndeducedType() || !type->isConstantSizeType())
    return 0;
  return context.getTypeSizeInChars(type).getQuantity();
}

uint64_t offsetBits(const FieldDecl *field) {
  uint64_t offset = field->getASTContext().getFieldOffset(field);
  const RecordDecl *parent = field->getParent();
  const auto *outer = dyn_cast<RecordDecl>(parent->getParent());
  if (parent->isAnonymousStructOrUnion() && outer)
    for (const FieldDecl *holder : outer->fields())
      if (definitionOf(holder->getType()) == parent)
        return offset + offsetBits(holder);
  return offset;
}

bool isInSystemHeader(const Decl *declaration) {
  const SourceManager &sources = declaration->getASTContext().getSourceManager();
  SourceLocation location = declaration->getLocation();
  return location.isInvalid() || sources.isInSystemHeader(sources.getExpansionLoc(location));
}

bool isInStandardLibrary(const Decl *declaration) {
  const NamespaceDecl *outermost = nullptr;
  for (const DeclContext *scope = declaration->getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope))
      outermost = space;
  StringRef name = identifierOf(outermost);
  return (name == "std" || name.take_front(2) == "__") && isInSystemHeader(declaration);
}

SmallVector<const FieldDecl *, 2> addressedFields(const Expr *address, const Expr *&base) {
  SmallVector<const FieldDecl *, 2> fields;
  base = address->IgnoreParenCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(base); unary && unary->getOpcode() == UO_AddrOf)
    base = unary->getSubExpr()->IgnoreParens();
  else if (!base->getType()->isArrayType())
    return fields;
  while (const auto *member = dyn_cast<MemberExpr>(base)) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (!field)
      break;
    fields.insert(fields.begin(), field);
    base = member->getBase()->IgnoreParenCasts();
    if (member->isArrow())
      break;
  }
  return fields;
}

SmallVector<const FieldDecl *, 2> fieldsOfOffset(const ASTContext &context,
                                                 const Expr *expression) {
  SmallVector<const FieldDecl *, 2> fields;
  if (const auto *offset = dyn_cast<OffsetOfExpr>(expression->IgnoreParenCasts())) {
    for (unsigned index = 0; index < offset->getNumComponents(); index++)
      if (offset->getComponent(index).getKind() == OffsetOfNode::Field)
        fields.push_back(offset->getComponent(index).getField());
    return fields;
  }
  const Expr *base = nullptr;
  fields = addressedFields(expression, base);
  if (!fields.empty() && !isa<CXXNullPtrLiteralExpr, GNUNullExpr>(base) &&
      constantValue(context, base) != 0)
    fields.clear();
  return fields;
}

const RecordDecl *measuredRecord(const ASTContext &context, const Stmt *statement) {
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement);
  if (!size || size->getKind() != UETT_SizeOf)
    return nullptr;
  return definitionOf(context.getBaseElementType(size->getTypeOfArgument().getNonReferenceType()));
}

std::optional<int64_t> constantValue(const ASTContext &context, const Expr *expression) {
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() ||
      !expression->getType()->isIntegralOrEnumerationType() ||
      !expression->EvaluateAsInt(result, context))
    return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

StringRef identifierOf(const NamedDecl *declaration) {
  return declaration && declaration->getIdentifier() ? declaration->getName() : StringRef();
}

std::string nameOf(const RecordDecl *record) {
  if (const TypedefNameDecl *alias = record->getTypedefNameForAnonDecl())
    return alias->getNameAsString();
  return record->getIdentifier() ? record->getName().str()
                                 : ("an unnamed " + record->getKindName()).str();
}

} // namespace cachefrag::pins
