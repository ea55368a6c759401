#include "uses/objects.h"

#include "uses/origins.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace cachefrag {
namespace {

constexpr const char *CopyReason = "it is copied";

bool derivesFrom(const RecordDecl *record, const RecordDecl *base) {
  const auto *derived = dyn_cast_or_null<CXXRecordDecl>(record);
  const auto *cxxBase = dyn_cast_or_null<CXXRecordDecl>(base);
  return derived && cxxBase && derived->isDerivedFrom(cxxBase);
}

void readLocalObject(UseContext &context, QualType type, SourceLocation location) {
  if (!type.isDestructedType())
    for (const Subject *subject : context.within(type))
      subject->uses->plainLocal = context.locator.place(location);
}

void readVariable(UseContext &context, const VarDecl *variable) {
  QualType type = variable->getType();
  SourceLocation location = variable->getLocation();
  context.barWithin(type, SplitByFunctions, "a variable holds one", location);
  if (variable->hasGlobalStorage())
    context.barWithin(type, SplitByMembers, "a static variable holds one", location);
  if (variable->hasLocalStorage())
    readLocalObject(context, type, location);
  if (variable->hasLocalStorage() && context.function &&
      isa_and_nonnull<CoroutineBodyStmt>(context.function->getBody()))
    context.barWithin(type, AlignedType, "a coroutine holds one, and new does not align its frame",
                      location);
  if (const auto *cleanup = variable->getAttr<CleanupAttr>())
    if (const Subject *subject = context.reachedFrom(type);
        subject && cleanup->getFunctionDecl()->getNumParams() &&
        context.reachedFrom(cleanup->getFunctionDecl()->getParamDecl(0)->getType()) != subject)
      context.bar(*subject, PoolByFunctions, "a cleanup function for any type may free it",
                  location);
  // The arrays of one section may be read as a single table, which must have no gaps.
  if (!type->isArrayType() || !variable->hasGlobalStorage() || variable->hasExternalStorage() ||
      variable->hasAttr<SectionAttr>() || !variable->getTypeSourceInfo())
    return;
  SourceLocation bracket = variable->getTypeSourceInfo()->getTypeLoc().getEndLoc();
  Position end = context.locator.spelling(bracket);
  if (const Subject *subject = context.find(context.ast.getBaseElementType(type));
      subject && bracket.isFileID() && end.file && end.file->text[end.offset] == ']' &&
      variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly)
    subject->uses->staticArrays.insert(end);
}

void readFunction(UseContext &context, const FunctionDecl *function) {
  context.barWithin(function->getReturnType(), SplitByFunctions, "a function returns one by value",
                    function->getLocation());
  if (function->doesThisDeclarationHaveABody())
    for (unsigned index = 0; index < function->getNumParams(); index++)
      if (const Subject *subject = context.pointedTo(function->getParamDecl(index)->getType()))
        subject->uses->typedParameters.emplace(function->getNameAsString(), index);
  OverloadedOperatorKind kind = function->getOverloadedOperator();
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  // It would become deleted, which draws a warning even where nothing uses it.
  if (method && method->isExplicitlyDefaulted() && !method->isDeleted() && method->getNumParams() &&
      (kind == OO_Equal || kind == OO_None))
    context.barWithin(pins::typeOf(method->getParent()), SplitByMembers,
                      "a defaulted function copies or moves it", method->getLocation());
  if (!method || method->getParent()->isDependentType() ||
      (kind != OO_New && kind != OO_Delete && kind != OO_Array_New && kind != OO_Array_Delete))
    return;
  const CXXRecordDecl *owner = method->getParent();
  constexpr const char *Reason = "a class has an operator new or delete of its own";
  context.barWithin(pins::typeOf(owner), AlignedType, Reason, method->getLocation());
  for (const Subject &subject : context.subjects)
    if (owner == subject.record || derivesFrom(owner, subject.record) ||
        derivesFrom(subject.record, owner))
      context.bar(subject, PoolByMembers | AlignedType, Reason, method->getLocation());
}

void readClass(UseContext &context, const CXXRecordDecl *record) {
  if (!record->isCompleteDefinition() || record->isDependentType())
    return;
  for (const Subject &subject : context.subjects) {
    if (!record->isLambda() && derivesFrom(subject.record, record) &&
        !pins::isInSystemHeader(record))
      subject.uses->bases.insert(pins::nameOf(record));
    if (!derivesFrom(record, subject.record))
      continue;
    unsigned forms = SplitByFunctions | AlignedType;
    if (subject.needsNoDestructor())
      forms |= SplitByMembers;
    if (context.ast.getTypeAlign(pins::typeOf(record)) > context.ast.getTargetInfo().getNewAlign())
      forms |= PoolByMembers;
    context.bar(subject, forms, pins::nameOf(record) + " derives from it", record->getLocation());
  }
}

// A container's node has room for its template's arguments.
void barAlignment(UseContext &context, QualType type, const Twine &reason,
                  SourceLocation location) {
  context.barWithin(type, AlignedType, reason, location);
  if (const auto *instance =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl()))
    for (const TemplateArgument &argument : instance->getTemplateArgs().asArray())
      if (argument.getKind() == TemplateArgument::Type)
        barAlignment(context, argument.getAsType(), reason, location);
}

unsigned pointerDepth(QualType type) {
  unsigned depth = 0;
  for (; type->isPointerType(); type = type->getPointeeType())
    depth++;
  return depth;
}

// The standard library's code has no facts, so an address that loses its type there is lost.
bool isHandedOnByLibrary(const UseContext &context, const CastExpr *cast) {
  const auto *implicit = dyn_cast<ImplicitCastExpr>(cast);
  if (!implicit || implicit->isPartOfExplicitCast() || !cast->getType()->isVoidPointerType() ||
      cast->getType()->getPointeeType().isConstQualified())
    return false;
  const Stmt *user = context.parentOf(cast);
  const auto *call = dyn_cast_or_null<CallExpr>(user);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return !isa_and_nonnull<CXXNewExpr>(user) &&
         !(callee && (callee->getBuiltinID() || callee->isReplaceableGlobalAllocationFunction()));
}

// As the buffer of std::stable_sort is in some versions of the library. A constexpr function does
// that only for the compiler.
bool isAllocatedWithoutAlignment(const UseContext &context, const CastExpr *cast) {
  const auto *call = dyn_cast<CallExpr>(cast->getSubExpr()->IgnoreParenImpCasts());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getOverloadedOperator() == OO_New && context.function &&
         !context.function->isConstexpr() &&
         !hasPart(context.function->getBody(), [](const Stmt *part) {
           const auto *query = dyn_cast<UnaryExprOrTypeTraitExpr>(part);
           return query && query->getKind() != UETT_SizeOf;
         });
}

// `(T *)(word & ~15)` and `(T *)(index << 4)` count on malloc's alignment of 16 bytes.
bool takesFourBitsForZero(const ASTContext &ast, const Expr *number) {
  constexpr int64_t Bits = 4;
  constexpr int64_t Step = 1 << Bits;
  const auto *binary = dyn_cast<BinaryOperator>(number->IgnoreParenCasts());
  std::optional<int64_t> operand =
      binary ? pins::constantValue(ast, binary->getRHS()) : std::nullopt;
  if (!operand)
    return false;
  if (binary->getOpcode() == BO_Shl)
    return operand == Bits;
  // A sum is rounded up, which is right for any address.
  const auto *sum = dyn_cast<BinaryOperator>(binary->getLHS()->IgnoreParenCasts());
  return binary->getOpcode() == BO_And && (*operand & (2 * Step - 1)) == Step &&
         !(sum && sum->isAdditiveOp());
}

void readAddressFromNumber(UseContext &context, const CastExpr *cast) {
  if (!takesFourBitsForZero(context.ast, cast->getSubExpr()))
    return;
  for (const Subject &subject : context.subjects)
    if ((cast->getType()->isVoidPointerType() || context.pointedTo(cast->getType()) == &subject) &&
        context.ast.getTypeAlign(pins::typeOf(subject.record)) <
            context.ast.getTargetInfo().getNewAlign())
      context.bar(subject, PoolByFunctions | PoolByMembers,
                  "its address may be taken for a multiple of 16", cast->getExprLoc());
}

// A base is built before the cold part exists, and destroyed after it is gone.
void readDowncast(UseContext &context, const CastExpr *cast) {
  QualType to = cast->getType();
  const Expr *object = cast->getSubExpr()->IgnoreParenCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(object))
    object = unary->getSubExpr()->IgnoreParenCasts();
  if (isa_and_nonnull<CXXConstructorDecl, CXXDestructorDecl>(context.function) &&
      isa<CXXThisExpr>(object))
    context.barWithin(to->isPointerType() ? to->getPointeeType() : to, SplitByMembers,
                      "a base class uses it while its members do not exist", cast->getExprLoc());
}

void readCast(UseContext &context, const CastExpr *cast) {
  QualType from = cast->getSubExpr()->getType();
  QualType to = cast->getType();
  SourceLocation location = cast->getExprLoc();
  if (cast->getCastKind() == CK_LValueToRValue)
    context.barWithin(to, SplitByFunctions, CopyReason, location);
  if (cast->getCastKind() == CK_BaseToDerived)
    readDowncast(context, cast);
  if (cast->getCastKind() != CK_BitCast && cast->getCastKind() != CK_IntegralToPointer)
    return;
  const Subject *source = context.reachedFrom(from);
  if (context.isInStandardLibrary()) {
    if (context.pointedTo(from) && isHandedOnByLibrary(context, cast))
      context.bar(*source, PoolByFunctions, "the C++ library passes it on as a void *", location);
    if (to->isPointerType() && isAllocatedWithoutAlignment(context, cast))
      context.barWithin(to->getPointeeType(), AlignedType,
                        "the C++ library keeps it in a buffer that is not aligned", location);
    return;
  }
  readCastOrigin(context, cast);
  if (cast->getCastKind() == CK_IntegralToPointer)
    readAddressFromNumber(context, cast);
  if (to->isPointerType())
    barAlignment(context, to->getPointeeType(), "other memory is cast to it", location);
  if (source && pointerDepth(from) > 2 && context.reachedFrom(to) != source)
    context.bar(*source, PoolByFunctions, "a pointer that leads to it loses its type", location);
  // `(char *)(p + 1)` measures it without a sizeof.
  if (context.pointedTo(from) && isUntypedPointer(to) && !to->isVoidPointerType() &&
      isa<BinaryOperator>(cast->getSubExpr()->IgnoreParenImpCasts()))
    context.bar(*source, AnySplit, "what lies beside it is reached as bytes", location);
}

void readNew(UseContext &context, const CXXNewExpr *allocation) {
  QualType type = allocation->getAllocatedType();
  SourceLocation location = allocation->getExprLoc();
  bool isPlaced = allocation->getNumPlacementArgs();
  if (isPlaced && !context.isInStandardLibrary()) {
    constexpr const char *Reason = "it is built by a placement new";
    context.barWithin(type, SplitByMembers, Reason, location);
    barAlignment(context, type, Reason, location);
  }
  for (const Subject &subject : context.subjects) {
    bool isOwn = context.find(type) == &subject;
    if (allocation->isArray() || (!isOwn && !derivesFrom(pins::definitionOf(type), subject.record)))
      continue;
    // The class's operator would hide these, or take back what it never gave out.
    if (isPlaced != allocation->isGlobalNew())
      context.bar(subject, PoolByMembers,
                  isPlaced ? "it is built by a placement new" : "it is allocated by ::new",
                  location);
    subject.uses->newCount += isOwn && !isPlaced;
  }
}

// These do what a placement new does, and the program may likewise never destroy the object.
void readBuildingCall(UseContext &context, const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  StringRef name = pins::identifierOf(callee);
  if (context.isInStandardLibrary() ||
      !(name.starts_with("construct") || name.starts_with("uninitialized_") || name == "allocate" ||
        name == "new_object") ||
      !pins::isInStandardLibrary(callee))
    return;
  SmallVector<const Expr *> pointers(call->arguments());
  pointers.push_back(call);
  for (const Expr *pointer : pointers)
    if (pointer->getType()->isPointerType())
      context.barWithin(pointer->getType()->getPointeeType(), SplitByMembers,
                        "it is built in memory that the program manages", call->getExprLoc());
}

// Destroying an object twice does no harm until it owns a cold part, and an allocator does not use
// the class's operator delete.
void readEndingCall(UseContext &context, const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  if (!callee || context.isInStandardLibrary())
    return;
  StringRef name = pins::isInStandardLibrary(callee) ? pins::identifierOf(callee) : "";
  SmallVector<QualType> destroyed;
  if (const auto *destructor = dyn_cast<CXXDestructorDecl>(callee))
    destroyed.push_back(pins::typeOf(destructor->getParent()));
  for (const Expr *argument : call->arguments()) {
    if (name.starts_with("destroy") && argument->getType()->isPointerType())
      destroyed.push_back(argument->getType()->getPointeeType());
    if (name == "deallocate" || name == "delete_object")
      if (const Subject *subject = context.pointedTo(argument->IgnoreParenCasts()->getType()))
        context.bar(*subject, PoolByMembers, "it is released by an allocator", call->getExprLoc());
  }
  for (QualType type : destroyed)
    for (const Subject *subject : context.within(type))
      if (subject->needsNoDestructor())
        context.bar(*subject, SplitByMembers, "it is destroyed by hand, and perhaps once more",
                    call->getExprLoc());
}

// Inside the class, the plain name would come to mean the pool's operator.
void readOperatorName(UseContext &context, const DeclRefExpr *name) {
  OverloadedOperatorKind kind = name->getDecl()->getDeclName().getCXXOverloadedOperator();
  if ((kind != OO_New && kind != OO_Delete) || name->hasQualifier())
    return;
  for (const DeclContext *scope = context.function; scope; scope = scope->getLookupParent())
    if (const auto *record = dyn_cast<RecordDecl>(scope); record && !record->isDependentType())
      for (const Subject &subject : context.subjects)
        if (record == subject.record || derivesFrom(record, subject.record))
          context.bar(subject, PoolByMembers,
                      "it names operator new or delete without ::", name->getLocation());
}

void readDelete(UseContext &context, const CXXDeleteExpr *deletion) {
  QualType type = deletion->getDestroyedType();
  if (type.isNull() || type->isDependentType())
    return;
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(pins::definitionOf(type));
  const CXXDestructorDecl *destructor = record ? record->getDestructor() : nullptr;
  SourceLocation location = deletion->getExprLoc();
  std::vector<const Expr *> origins =
      originsOf(context, deletion->getArgument()->IgnoreParenCasts());
  for (const Subject &subject : context.subjects) {
    bool isBase = derivesFrom(subject.record, record);
    bool isCast = llvm::any_of(origins,
                               [&](const Expr *origin) {
                                 return context.pointedTo(origin->getType()) == &subject;
                               }) &&
                  !isBase && record != subject.record && !derivesFrom(record, subject.record);
    if (type->isVoidType() || isCast || (isBase && !(destructor && destructor->isVirtual())))
      context.bar(subject, PoolByMembers | PoolByFunctions | SplitByMembers | AlignedType,
                  "it may be deleted as another type", location);
    if (record != subject.record && !isBase && !derivesFrom(record, subject.record))
      continue;
    subject.uses->isDeleted = true;
    context.bar(subject, PoolByFunctions, "it is released by delete", location);
    if (deletion->isGlobalDelete() && !deletion->isArrayForm())
      context.bar(subject, PoolByMembers, "it is released by ::delete", location);
  }
}

void readConstruction(UseContext &context, const CXXConstructExpr *construction) {
  const CXXConstructorDecl *constructor = construction->getConstructor();
  for (const Subject *subject : context.within(construction->getType())) {
    subject->uses->isConstructed = true;
    if (constructor->isCopyOrMoveConstructor() && !constructor->isUserProvided())
      context.bar(*subject, AnySplit, CopyReason, construction->getExprLoc());
    else
      context.bar(*subject, SplitByFunctions, "a constructor builds it",
                  construction->getExprLoc());
  }
}

void readList(UseContext &context, const Expr *list) {
  const auto *braces = dyn_cast<InitListExpr>(list);
  if (braces && braces->getSyntacticForm())
    braces = braces->getSyntacticForm();
  bool hasValues = !braces || braces->getNumInits();
  for (const Subject *subject : context.within(list->getType())) {
    subject->uses->isConstructed = true;
    context.bar(*subject,
                hasValues && context.find(list->getType()) == subject ? AnySplit : SplitByFunctions,
                "a list initialises it", list->getExprLoc());
  }
}

} // namespace

void readObjects(UseContext &context, const Decl *declaration) {
  if (const auto *variable = dyn_cast<VarDecl>(declaration))
    readVariable(context, variable);
  else if (const auto *function = dyn_cast<FunctionDecl>(declaration))
    readFunction(context, function);
  else if (const auto *record = dyn_cast<CXXRecordDecl>(declaration))
    readClass(context, record);
  else if (const auto *field = dyn_cast<FieldDecl>(declaration))
    for (const Subject *subject : context.within(field->getType()))
      context.bar(*subject,
                  subject->needsNoDestructor() || field->getParent()->isUnion() ? AnySplit
                                                                                : SplitByFunctions,
                  "it is a member of " + pins::nameOf(owningRecord(field)), field->getLocation());
}

void readObjects(UseContext &context, const Expr *expression) {
  if (expression->isTypeDependent())
    return;
  if (const auto *cast = dyn_cast<CastExpr>(expression)) {
    readCast(context, cast);
  } else if (const auto *allocation = dyn_cast<CXXNewExpr>(expression)) {
    readNew(context, allocation);
  } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(expression)) {
    readDelete(context, deletion);
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(expression)) {
    readConstruction(context, construction);
  } else if (isa<MaterializeTemporaryExpr>(expression)) {
    readLocalObject(context, expression->getType(), expression->getExprLoc());
  } else if (const auto *thrown = dyn_cast<CXXThrowExpr>(expression);
             thrown && thrown->getSubExpr()) {
    context.barWithin(thrown->getSubExpr()->getType(), AlignedType,
                      "it is thrown, and an exception is not aligned", thrown->getExprLoc());
  } else if (isa<InitListExpr, CXXParenListInitExpr>(expression)) {
    readList(context, expression);
  } else if (const auto *name = dyn_cast<DeclRefExpr>(expression)) {
    readOperatorName(context, name);
  } else if (const auto *call = dyn_cast<CallExpr>(expression)) {
    readBuildingCall(context, call);
    readEndingCall(context, call);
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
    if (method && !method->isUserProvided() && method->getOverloadedOperator() == OO_Equal)
      context.barWithin(pins::typeOf(method->getParent()), AnySplit, CopyReason,
                        call->getExprLoc());
  } else if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression);
             size && size->getKind() == UETT_SizeOf && !context.isInStandardLibrary()) {
    context.barWithin(size->getTypeOfArgument().getNonReferenceType(),
                      AnySplit & ~context.understoodSizes.lookup(size),
                      "its size is used in a way that apply cannot follow", size->getExprLoc());
  }
}

} // namespace cachefrag
