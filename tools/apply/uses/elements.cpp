#include "uses/elements.h"

#include "clang/AST/ParentMap.h"

using namespace clang;

namespace cachefrag {
namespace {

// How many variables and calls an element's address is followed through.
constexpr unsigned MaxHandovers = 4;

struct Trail {
  uint64_t elementBytes;
  unsigned handovers = 0;
};

bool staysAtElement(const Expr *address, const FunctionDecl *function, Trail trail);

bool staysAtElement(const VarDecl *pointer, const FunctionDecl *function, Trail trail) {
  return trail.handovers < MaxHandovers && pointer->hasLocalStorage() &&
         !hasPart(
             function->getBody(),
             [&](const Stmt *part) {
               const auto *reference = dyn_cast<DeclRefExpr>(part);
               return reference && reference->getDecl() == pointer &&
                      !staysAtElement(reference, function,
                                      {trail.elementBytes, trail.handovers + 1});
             });
}

bool staysAtElementIn(const CallExpr *call, const Expr *address, Trail trail) {
  unsigned index = 0;
  while (index < call->getNumArgs() &&
         call->getArg(index)->IgnoreParenCasts() != address->IgnoreParenCasts())
    index++;
  const FunctionDecl *callee = call->getDirectCallee();
  StringRef library = libraryCallee(call);
  if (library == "pthread_create" && index == 3 && call->getNumArgs() == 4) {
    const auto *name = dyn_cast<DeclRefExpr>(call->getArg(2)->IgnoreParenCasts());
    callee = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
    index = 0;
  } else if (!library.empty()) {
    return library.contains("atomic_") || library.starts_with("__sync_") ||
           library.starts_with("pthread_mutex_") || library.starts_with("pthread_spin_");
  }
  callee = callee && !isa<CXXMethodDecl>(callee) ? callee->getDefinition() : nullptr;
  return callee && index < callee->getNumParams() &&
         staysAtElement(callee->getParamDecl(index), callee, trail);
}

// Whether the address is only ever followed, and neither stepped from nor given a wider type.
bool staysAtElement(const Expr *address, const FunctionDecl *function, Trail trail) {
  if (!function || !function->getBody())
    return false;
  ParentMap parents(function->getBody());
  const Stmt *user = parents.getParentIgnoreParenCasts(address);
  for (const Stmt *step = parents.getParent(address); step != user; step = parents.getParent(step))
    if (QualType type = cast<Expr>(step)->getType();
        type->isPointerType() &&
        pins::sizeBytes(function->getASTContext(), type->getPointeeType()) > trail.elementBytes)
      return false;
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(user)) {
    const auto *outer = dyn_cast_or_null<UnaryOperator>(parents.getParentIgnoreParens(unary));
    return unary->getOpcode() == UO_Deref && !(outer && outer->getOpcode() == UO_AddrOf);
  }
  if (const auto *call = dyn_cast_or_null<CallExpr>(user))
    return staysAtElementIn(call, address, trail);
  if (const auto *declarations = dyn_cast_or_null<DeclStmt>(user))
    return llvm::all_of(declarations->decls(), [&](const Decl *declaration) {
      const auto *variable = dyn_cast<VarDecl>(declaration);
      return !variable || !variable->getInit() ||
             variable->getInit()->IgnoreParenCasts() != address ||
             staysAtElement(variable, function, trail);
    });
  return isa_and_nonnull<AtomicExpr, MemberExpr>(user);
}

// The parameter that takes the argument, where the program's own definition is in sight.
const ParmVarDecl *parameterFor(const CallExpr *call, const Expr *argument) {
  const FunctionDecl *callee = call->getDirectCallee();
  callee = callee && libraryCallee(call).empty() ? callee->getDefinition() : nullptr;
  if (!callee)
    return nullptr;
  // An operator's object comes before its parameters.
  for (auto [given, parameter] :
       llvm::zip(llvm::drop_begin(call->arguments(),
                                  isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee)),
                 callee->parameters()))
    if (given->IgnoreParenCasts() == argument)
      return parameter;
  return nullptr;
}

// Whether a reference is bound to the element, and its address then does not stay there.
bool leadsToOthers(const Expr *element, const FunctionDecl *function, Trail trail) {
  if (!function || !function->getBody() || trail.handovers > MaxHandovers)
    return false;
  auto leadsOnAs = [&](const VarDecl *reference, const FunctionDecl *owner) {
    return reference->getType()->isReferenceType() &&
           hasPart(owner->getBody(), [&](const Stmt *part) {
             const auto *name = dyn_cast<DeclRefExpr>(part);
             return name && name->getDecl() == reference &&
                    leadsToOthers(name, owner, {trail.elementBytes, trail.handovers + 1});
           });
  };
  const Stmt *user = ParentMap(function->getBody()).getParentIgnoreParenCasts(element);
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(user);
      (unary && unary->getOpcode() == UO_AddrOf) || libraryCallee(user) == "addressof")
    return !staysAtElement(cast<Expr>(user), function, trail);
  if (const auto *call = dyn_cast_or_null<CallExpr>(user)) {
    const ParmVarDecl *parameter = parameterFor(call, element);
    return parameter && leadsOnAs(parameter, call->getDirectCallee()->getDefinition());
  }
  const auto *declarations = dyn_cast_or_null<DeclStmt>(user);
  return declarations && llvm::any_of(declarations->decls(), [&](const Decl *declaration) {
           const auto *variable = dyn_cast<VarDecl>(declaration);
           return variable && variable->getInit() &&
                  variable->getInit()->IgnoreParenCasts() == element &&
                  leadsOnAs(variable, function);
         });
}

bool isArray(const Expr *expression, const MemberExpr *array) {
  const auto *member =
      dyn_cast_or_null<MemberExpr>(expression ? expression->IgnoreParenCasts() : nullptr);
  return member && member->getMemberDecl() == array->getMemberDecl();
}

const Expr *measured(const Expr *size) {
  const auto *measure = dyn_cast<UnaryExprOrTypeTraitExpr>(size->IgnoreParenCasts());
  return measure && measure->getKind() == UETT_SizeOf && !measure->isArgumentType()
             ? measure->getArgumentExpr()->IgnoreParens()
             : nullptr;
}

// `sizeof a / sizeof a[0]` and `memset(a, 0, sizeof a)`.
bool treatsAllAlike(const ASTContext &ast, const Stmt *node, const MemberExpr *array) {
  if (const auto *quotient = dyn_cast<BinaryOperator>(node)) {
    const Expr *element = measured(quotient->getRHS());
    return quotient->getOpcode() == BO_Div && isArray(measured(quotient->getLHS()), array) &&
           isa_and_nonnull<ArraySubscriptExpr, UnaryOperator>(element) &&
           isArray(cast<Expr>(*element->child_begin()), array);
  }
  const auto *call = dyn_cast<CallExpr>(node);
  return libraryCallee(call) == "memset" && call->getNumArgs() == 3 &&
         isArray(call->getArg(0), array) && pins::constantValue(ast, call->getArg(1)) == 0 &&
         isArray(measured(call->getArg(2)), array);
}

bool givesNoValues(const ASTContext &ast, const Expr *initialiser) {
  initialiser = initialiser->IgnoreImplicit();
  if (const auto *construction = dyn_cast<CXXConstructExpr>(initialiser))
    return construction->getNumArgs() == 0;
  if (const auto *list = dyn_cast<InitListExpr>(initialiser))
    return list->getNumInits() == 0 ||
           (list->getNumInits() == 1 &&
            pins::constantValue(ast, list->getInit(0)->IgnoreParenImpCasts()) == 0);
  return isa<ImplicitValueInitExpr, CXXDefaultInitExpr>(initialiser);
}

// As in `sum(&slots[0].hits, count, sizeof slots[0])`.
bool isPassedWithStride(const UseContext &context, const Expr *element) {
  const Stmt *user = context.parentOf(element);
  while (isa_and_nonnull<MemberExpr>(user))
    user = context.parentOf(user);
  const auto *address = dyn_cast_or_null<UnaryOperator>(user);
  if (!address || address->getOpcode() != UO_AddrOf)
    return false;
  do
    user = context.parentOf(user);
  while (isa_and_nonnull<CastExpr>(user));
  return isa_and_nonnull<CallExpr>(user) && hasPart(user, [&](const Stmt *part) {
           const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(part);
           return size && element->getType()->isRecordType() &&
                  context.ast.hasSameUnqualifiedType(size->getTypeOfArgument(), element->getType());
         });
}

} // namespace

Position readElementUse(UseContext &context, const Subject &subject, const MemberExpr *array) {
  if (llvm::any_of(context.path,
                   [&](const Stmt *node) { return treatsAllAlike(context.ast, node, array); }))
    return {};
  StringRef field = array->getMemberDecl()->getName();
  const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(context.parentOf(array));
  Position bracket = element && element->getLHS()->IgnoreParenImpCasts() == array
                         ? context.locator.spelling(element->getRBracketLoc())
                         : Position();
  if (!bracket.file) {
    context.bar(subject, PaddedElements, field + " is used as a whole", array->getMemberLoc(),
                field);
    return {};
  }
  const auto *address = dyn_cast_or_null<UnaryOperator>(context.parentOf(element));
  Trail trail = {pins::sizeBytes(context.ast, element->getType())};
  if (address && address->getOpcode() == UO_AddrOf
          ? !staysAtElement(address, context.function, trail)
          : isPassedWithStride(context, element) ||
                (context.unit.isCxx && leadsToOthers(element, context.function, trail)))
    context.bar(subject, PaddedElements,
                "the address of an element of " + field + " may be used to reach others",
                array->getMemberLoc(), field);
  return bracket;
}

void readElementValues(UseContext &context, const Subject &subject, StringRef field,
                       const Expr *initialiser, SourceLocation location) {
  if (!givesNoValues(context.ast, initialiser))
    return context.bar(subject, PaddedElements, "an initialiser gives values to the elements",
                       location, field);
  const auto *list = dyn_cast<InitListExpr>(initialiser->IgnoreImplicit());
  Span span = list && list->getNumInits() ? context.spanOf(list->getSourceRange()) : Span();
  if (span.file && span.file->slice(span.range).starts_with("{"))
    subject.uses->zeroLists.try_emplace(span.start(), ZeroList{field.str(), span});
}

} // namespace cachefrag
