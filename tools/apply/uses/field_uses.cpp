#include "uses/field_uses.h"

#include "parse/expressions.h"
#include "pins/facts/code.h"
#include "uses/elements.h"

#include "clang/AST/ExprConcepts.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {
namespace {

void noteWord(UseContext &context, StringRef name, SourceLocation location,
              std::set<Position> Uses::*words) {
  for (const Subject &subject : context.subjects)
    if (!name.empty() && subject.fields->count(name.str()))
      (subject.uses->*words).insert(context.locator.spelling(location));
}

bool isThis(const Stmt *node) { return isa<CXXThisExpr>(node); }

// Whether the field's address, or one inside it, may be kept after the expression.
bool mayKeepAddress(const UseContext &context, const Expr *place) {
  for (bool isAddress = false;;) {
    isAddress |= place->getType()->isArrayType();
    const Stmt *user = context.parentOf(place);
    const auto *unary = dyn_cast_or_null<UnaryOperator>(user);
    if (unary && unary->getOpcode() == UO_AddrOf)
      isAddress = true;
    else if (isa_and_nonnull<ArraySubscriptExpr, MemberExpr>(user) ||
             (unary && unary->getOpcode() == UO_Deref))
      isAddress = false;
    else if (const auto *call = dyn_cast_or_null<CallExpr>(user);
             call && !libraryCallee(call).empty())
      return isAddress && call->getType()->isPointerType() &&
             !isa_and_nonnull<CompoundStmt, ForStmt, WhileStmt>(context.parentOf(call));
    else
      return isAddress && !isa_and_nonnull<UnaryExprOrTypeTraitExpr>(user);
    place = cast<Expr>(user);
  }
}

bool isLoaded(const UseContext &context, const MemberExpr *member) {
  return llvm::any_of(context.path, [&](const Stmt *node) {
    const auto *load = dyn_cast<ImplicitCastExpr>(node);
    return load && load->getCastKind() == CK_LValueToRValue &&
           load->getSubExpr()->IgnoreParens() == member;
  });
}

// What an accessor returns is no rvalue: nothing moves from it, it chooses other overloads, and no
// reference to it keeps the object alive.
bool needsRvalue(const UseContext &context, const MemberExpr *member) {
  const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(member->getBase()->IgnoreParens());
  bool isOnlyRead = isLoaded(context, member) || member->getType()->isArrayType() ||
                    isa_and_nonnull<MemberExpr, UnaryExprOrTypeTraitExpr>(context.parentOf(member));
  return member->isXValue() && ((temporary && temporary->getExtendingDecl()) || !isOnlyRead);
}

bool isPrefetch(const Stmt *node) {
  const auto *call = dyn_cast<CallExpr>(node);
  return call && pins::identifierOf(call->getDirectCallee()).contains_insensitive("prefetch");
}

// In a concept, a signature or a specialisation, a missing member only chooses other code.
void noteDependentName(UseContext &context, const std::string &name, SourceLocation location) {
  noteWord(context, name, location, &Uses::otherMentions);
  if (context.ast.getSourceManager().isInSystemHeader(location) ||
      (llvm::any_of(context.path, [](const Stmt *node) { return isa<CompoundStmt>(node); }) &&
       llvm::none_of(context.path, [](const Stmt *node) { return isa<RequiresExpr>(node); })))
    return;
  for (const Subject &subject : context.subjects)
    if (subject.fields->count(name))
      subject.uses->probes.emplace(context.locator.spelling(location), name);
}

void readMember(UseContext &context, const MemberExpr *member) {
  const Subject *subject = context.ownerOf(member->getMemberDecl());
  StringRef field = pins::identifierOf(member->getMemberDecl());
  SourceLocation location = member->getMemberLoc();
  const FunctionDecl *function = context.function;
  if (function && (function->isDefaulted() || function->isImplicit())) {
    if (subject && !isa<CXXConstructorDecl>(function) &&
        function->getOverloadedOperator() != OO_Equal)
      context.bar(*subject, AnySplit | PaddedElements, "a defaulted comparison reads " + field,
                  function->getLocation(), field);
    return;
  }
  for (const Subject &other : context.subjects)
    if (&other != subject && other.fields->count(field.str()))
      other.uses->namesakes.insert(context.locator.spelling(location));
  if (!subject)
    return;
  FieldUse use = {field.str(), context.locator.spelling(location), {}};
  if (!use.name.file || !StringRef(use.name.file->text).substr(use.name.offset).starts_with(field))
    return context.bar(*subject, AnySplit | PaddedElements,
                       field + " is used where its name cannot be edited", location, field);
  const Expr *base = member->getBase();
  if ((member->isArrow() ? base->getType()->getPointeeType() : base->getType())
          .isVolatileQualified())
    context.bar(*subject, AnySplit, "it is used as volatile", location, field);
  if (const Expr *bare = base->IgnoreParenCasts();
      !context.isInSizeof() &&
      (bare->getType()->isIntegerType() || isa<CXXNullPtrLiteralExpr>(bare)))
    context.bar(*subject, AnySplit, "the offset of " + field + " is used", location, field);
  if (needsRvalue(context, member))
    context.bar(*subject, SplitByMembers, field + " is taken out of an object that is about to end",
                location, field);
  if (!context.isInSizeof() && mayKeepAddress(context, member))
    subject->uses->keptAddresses.try_emplace(use.field, context.locator.place(location));
  if (llvm::any_of(context.path, isPrefetch) && !isLoaded(context, member))
    context.bar(*subject, AnySplit, field + " is prefetched, perhaps through a null pointer",
                location, field);
  if (member->getType()->isArrayType())
    use.bracket = readElementUse(context, *subject, member);
  subject->uses->fieldUses.push_back(std::move(use));
}

void readOffset(UseContext &context, const OffsetOfExpr *offset) {
  for (unsigned index = 0; index < offset->getNumComponents(); index++) {
    const OffsetOfNode &part = offset->getComponent(index);
    if (part.getKind() != OffsetOfNode::Field)
      continue;
    StringRef field = pins::identifierOf(part.getField());
    noteWord(context, field, part.getEndLoc(), &Uses::namesakes);
    if (const Subject *subject = context.ownerOf(part.getField()))
      context.bar(*subject, AnySplit | PaddedElements, "the offset of " + field + " is used",
                  offset->getExprLoc(), field);
  }
}

bool isStandardClass(QualType type, std::initializer_list<StringRef> names) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && pins::isInStandardLibrary(record) &&
         llvm::is_contained(names, pins::identifierOf(record));
}

// One of the field's own kind becomes the field, and the classes for text only hold memory.
bool hasNotableTemporary(const FieldDecl *field, const Expr *value) {
  auto isOwner = [](QualType type) { return isStandardClass(type, {"unique_ptr", "shared_ptr"}); };
  return pins::mentions(value, [&](const Stmt *part) {
    const auto *temporary = dyn_cast<CXXBindTemporaryExpr>(part);
    return temporary &&
           !field->getASTContext().hasSameUnqualifiedType(temporary->getType(), field->getType()) &&
           !(isOwner(temporary->getType()) && isOwner(field->getType())) &&
           !isStandardClass(temporary->getType(), {"basic_string", "allocator", "path",
                                                   "basic_ostringstream", "basic_stringstream"});
  });
}

bool needsValue(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record)
    return type->isReferenceType() || type.isConstQualified();
  return !record->hasDefaultConstructor() || record->hasUninitializedReferenceMember() ||
         (type.isConstQualified() && !record->allowConstDefaultInit());
}

bool mayThrowAtItsEnd(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const CXXDestructorDecl *destructor = record ? record->getDestructor() : nullptr;
  return destructor && destructor->getExceptionSpecType() == EST_NoexceptFalse;
}

void readField(UseContext &context, const Subject &subject, const FieldDecl *field) {
  NamedField &named = subject.uses->fields[field->getNameAsString()];
  if (const ConstantArrayType *array = context.ast.getAsConstantArrayType(field->getType());
      array && array->getSize().ugt(1) && !array->getElementType()->isArrayType()) {
    named.elementBytes = pins::sizeBytes(context.ast, array->getElementType());
    named.elementAlignBytes =
        context.ast.getTypeAlignInChars(array->getElementType()).getQuantity();
  }
  const Expr *value = field->getInClassInitializer();
  named.hasDefault = field->hasInClassInitializer();
  QualType element = context.ast.getBaseElementType(field->getType());
  named.needsValue = !named.hasDefault && needsValue(element);
  named.mayBeBuffer = !field->getType()->isScalarType() && !element.isDestructedType();
  named.hasTemporary = hasNotableTemporary(field, value);
  if (mayThrowAtItsEnd(element))
    context.bar(subject, SplitByMembers, "the destructor of " + field->getName() + " may throw",
                field->getLocation(), field->getName());
  named.omittedValue = named.hasDefault ? "" : "{}";
  if (!value)
    return;
  if (hasPart(value, isThis))
    context.bar(subject, SplitByMembers,
                "the default value of " + field->getName() + " uses the object",
                field->getLocation(), field->getName());
  readElementValues(context, subject, field->getName(), value, field->getLocation());
  // In a constructor, a name might mean a parameter.
  const auto *construction = dyn_cast<CXXConstructExpr>(value->IgnoreImplicit());
  Span text = context.spanOf(construction && construction->isListInitialization() &&
                                     !isa<CXXTemporaryObjectExpr>(construction)
                                 ? construction->getParenOrBraceRange()
                                 : value->getSourceRange());
  if (text.file && text.range.begin > context.locator.spelling(field->getLocation()).offset &&
      !hasPart(value, [](const Stmt *part) { return isa<DeclRefExpr>(part); }))
    named.omittedValue = text.file->slice(text.range).str();
}

// Whether the value uses the object, other than by naming fields that stay in it.
bool needsColdPart(const UseContext &context, const Stmt *value) {
  if (const auto *member = dyn_cast_or_null<MemberExpr>(value);
      member && isThis(member->getBase()->IgnoreParenImpCasts()))
    return !isa<FieldDecl>(member->getMemberDecl()) || context.ownerOf(member->getMemberDecl()) ||
           !member->getMemberDecl()->getIdentifier();
  return value && (isThis(value) || llvm::any_of(value->children(), [&](const Stmt *part) {
                     return needsColdPart(context, part);
                   }));
}

// A value in a braced list is copied and may not narrow, where `name(value)` is direct and may.
void chooseBrackets(const ASTContext &ast, const CXXCtorInitializer *initialiser, bool hasBraces,
                    MemberValue &result) {
  QualType type = initialiser->getMember()->getType();
  std::string spelling = type.getUnqualifiedType().getAsString(ast.getPrintingPolicy());
  const Expr *value = initialiser->getInit()->IgnoreImplicit();
  auto enclose = [&](std::string before, const char *after) {
    result.before = std::move(before);
    result.after = after;
  };
  if (type->isArrayType() || result.whole.file->slice(result.arguments).trim().empty()) {
    enclose("{", "}");
  } else if (type->isRecordType()) {
    const auto *made = dyn_cast<CXXConstructExpr>(value);
    if (hasBraces)
      enclose(spelling + "{", "}");
    else if (!made || !made->getConstructor()->isCopyOrMoveConstructor() ||
             made->getConstructor()->isExplicit() ||
             !ast.hasSameUnqualifiedType(made->getArg(0)->IgnoreUnlessSpelledInSource()->getType(),
                                         type))
      enclose(spelling + "(", ")");
  } else if (!hasBraces && !type->isReferenceType() &&
             !ast.hasSameUnqualifiedType(value->getType(), type) &&
             !isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(value)) {
    enclose("static_cast<" + spelling + ">(", ")");
  }
}

void readValue(UseContext &context, const Subject &subject, const CXXCtorInitializer *initialiser,
               Constructor &constructor) {
  StringRef field = initialiser->getAnyMember()->getName();
  SourceLocation location = initialiser->getMemberLocation();
  readElementValues(context, subject, field, initialiser->getInit(), location);
  if (needsColdPart(context, initialiser->getInit()))
    return context.bar(subject, SplitByMembers, "the value of " + field + " uses the object",
                       location, field);
  SourceLocation open = initialiser->getLParenLoc();
  SourceLocation close = initialiser->getRParenLoc();
  MemberValue value = {context.spanOf({location, close}), {}, {}, {}};
  if (!value.whole.file || !location.isFileID() || open.isInvalid() || !open.isFileID() ||
      !close.isFileID() || !initialiser->getMember() || context.function->isTemplated())
    return context.bar(subject, SplitByMembers, "the value of " + field + " cannot be rewritten",
                       location, field);
  value.arguments = {context.locator.spelling(open).offset + 1, value.whole.range.end - 1};
  chooseBrackets(context.ast, initialiser, value.whole.file->text[value.arguments.end] == '}',
                 value);
  value.hasTemporary = hasNotableTemporary(initialiser->getMember(), initialiser->getInit());
  constructor.values.emplace(field, std::move(value));
}

void noteEarlyUse(UseContext &context, const Subject &owner,
                  const CXXCtorInitializer *initialiser) {
  owner.uses->needsFieldsFirst = true;
  if (!initialiser->isAnyMemberInitializer())
    context.bar(owner, SplitByMembers, "a constructor hands the object on before its members exist",
                initialiser->getSourceLocation());
}

void readOtherField(UseContext &context, const FieldDecl *field) {
  if (const Subject *owner = context.find(owningRecord(field)))
    owner->uses->needsFieldsFirst |= field->getType().isDestructedType() ||
                                     needsColdPart(context, field->getInClassInitializer());
}

void readConstructor(UseContext &context, const CXXConstructorDecl *definition) {
  const Subject *owner = context.find(definition->getParent());
  Constructor constructor = {context.locator.place(definition->getLocation()), {}};
  int lastOrder = -1;
  for (const CXXCtorInitializer *initialiser : definition->inits()) {
    if (!initialiser->isWritten())
      continue;
    noteWord(context, pins::identifierOf(initialiser->getAnyMember()),
             initialiser->getMemberLocation(), &Uses::otherMentions);
    int order = initialiser->getSourceOrder();
    if (std::exchange(lastOrder, order) > order && owner)
      context.bar(*owner, SplitByMembers, "a constructor lists the members out of order",
                  definition->getLocation());
    if (const Subject *subject = context.ownerOf(initialiser->getAnyMember()))
      readValue(context, *subject, initialiser, constructor);
    else if (owner && needsColdPart(context, initialiser->getInit()))
      noteEarlyUse(context, *owner, initialiser);
  }
  if (owner && !constructor.values.empty())
    owner->uses->constructors.push_back(std::move(constructor));
}

} // namespace

void readFieldUses(UseContext &context, const Decl *declaration) {
  if (const auto *named = dyn_cast<NamedDecl>(declaration))
    noteWord(context, pins::identifierOf(named), named->getLocation(), &Uses::otherMentions);
  if (const Subject *subject = context.ownerOf(declaration))
    readField(context, *subject, cast<FieldDecl>(declaration));
  else if (const auto *field = dyn_cast<FieldDecl>(declaration))
    readOtherField(context, field);
  else if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration))
    readConstructor(context, constructor);
}

void readFieldUses(UseContext &context, TagTypeLoc written) {
  noteWord(context, pins::identifierOf(written.getTypePtr()->getAsTagDecl()), written.getNameLoc(),
           &Uses::otherMentions);
}

void readFieldUses(UseContext &context, const Expr *expression) {
  if (const auto *member = dyn_cast<MemberExpr>(expression)) {
    readMember(context, member);
  } else if (const auto *reference = dyn_cast<DeclRefExpr>(expression)) {
    StringRef name = pins::identifierOf(reference->getDecl());
    noteWord(context, name, reference->getLocation(), &Uses::namesakes);
    if (const Subject *subject = context.ownerOf(reference->getDecl()))
      context.bar(*subject, AnySplit | PaddedElements, name + " is named without an object",
                  reference->getLocation(), name);
  } else if (const auto *offset = dyn_cast<OffsetOfExpr>(expression)) {
    readOffset(context, offset);
  } else if (const auto *unknown = dyn_cast<CXXDependentScopeMemberExpr>(expression)) {
    noteDependentName(context, unknown->getMember().getAsString(), unknown->getMemberLoc());
  } else if (const auto *qualified = dyn_cast<DependentScopeDeclRefExpr>(expression)) {
    noteDependentName(context, qualified->getDeclName().getAsString(), qualified->getLocation());
  } else if (const auto *overloads = dyn_cast<OverloadExpr>(expression)) {
    noteWord(context, overloads->getName().getAsString(), overloads->getNameLoc(),
             &Uses::namesakes);
  } else if (const auto *designated = dyn_cast<DesignatedInitExpr>(expression)) {
    for (const DesignatedInitExpr::Designator &step : designated->designators())
      if (step.isFieldDesignator())
        noteWord(context, step.getFieldName()->getName(), step.getFieldLoc(), &Uses::namesakes);
  } else if (const auto *list = dyn_cast<InitListExpr>(expression);
             list && list->isSemanticForm() && !context.within(list->getType()).empty()) {
    for (const Part &part : partsOf(list))
      if (const Subject *subject = context.ownerOf(part.field))
        readElementValues(context, *subject, part.field->getName(), part.value, list->getExprLoc());
  }
}

} // namespace cachefrag
