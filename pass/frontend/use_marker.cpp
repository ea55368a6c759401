#include "frontend/use_marker.h"

#include "frontend/allocations.h"
#include "frontend/library_calls.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cachefrag {
namespace {

Slot argument(CallExpr *call, unsigned index) {
  return reinterpret_cast<Slot>(call->getArgs() + index);
}

// The braces that give the expression its value, if they do.
const InitListExpr *bracesOf(const Expr *expression) {
  expression = expression->IgnoreParenCasts();
  if (const auto *temporary = dyn_cast<CXXBindTemporaryExpr>(expression))
    return bracesOf(temporary->getSubExpr());
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expression))
    return bracesOf(literal->getInitializer());
  const auto *braces = dyn_cast<InitListExpr>(expression);
  return braces && braces->isPRValue() && !braces->isTransparent() ? braces : nullptr;
}

// `((T *)0)->a.b`, the old spelling of offsetof, touches no object.
bool startsAtNull(const MemberExpr *member) {
  const Expr *base = member->getBase()->IgnoreParenCasts();
  while (const auto *element = dyn_cast<ArraySubscriptExpr>(base))
    base = element->getBase()->IgnoreParenCasts();
  if (const auto *outer = dyn_cast<MemberExpr>(base))
    return startsAtNull(outer);
  return isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(base);
}

class UseMarker {
public:
  UseMarker(DeclaratorDecl *owner, Catalogue &catalogue, MarkBuilder &builder)
      : context(owner->getASTContext()), catalogue(catalogue), builder(builder),
        allocations(context, catalogue, builder), functionName(owner->getQualifiedNameAsString()) {}

  void markFunction(FunctionDecl *function) {
    mayBeConstantEvaluated = function->isConstexpr();
    // What the compiler writes spells out no member, apart from default member initialisers.
    if (!function->isDefaulted())
      pushDetached(function->getBody());
    drain();
    if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      markInitializers(constructor);
  }

  void markGlobal(VarDecl *variable) {
    visitVariable(variable);
    push(variable->getInitAddress());
    drain();
  }

  std::vector<Decl *> takeLambdas() { return std::move(lambdas); }

private:
  // For an object, `kinds` is what happens to it; for a pointer, what happens to its target.
  struct Task {
    Slot slot;
    UseKinds kinds;
    bool isOpaque; // its marks must stop constant folding; see visitConditional
  };

  void push(Slot slot, UseKinds kinds = Escape) { tasks.push_back({slot, kinds, isOpaque}); }

  void pushDetached(Stmt *node) { push(builder.detachedSlot(node)); }

  void pushChildren(Stmt *node, UseKinds kinds = Escape) {
    for (Stmt *&slot : node->children())
      push(&slot, kinds);
  }

  // A work list, since generated code nests deeper than the stack would allow.
  void drain() {
    while (!tasks.empty()) {
      Task task = tasks.back();
      tasks.pop_back();
      isOpaque = task.isOpaque;
      if (*task.slot && builder.claim(*task.slot))
        visit(task.slot, task.kinds);
    }
    isOpaque = false;
    allocations.markAll(functionName);
  }

  Origin origin(SourceLocation location) const { return {location, functionName}; }

  Expr *mark(uint32_t run, SourceLocation location) {
    return isOpaque ? builder.opaqueMark(run, location) : builder.mark(run, location);
  }

  // Returns the slot that then holds the object.
  Slot markWhole(Slot object, UseKinds kinds) {
    auto *expression = cast<Expr>(*object);
    SourceLocation location = expression->getExprLoc();
    if (auto run = catalogue.useWhole(expression->getType(), kinds, 1, origin(location)))
      return builder.insertAfter(object, mark(*run, location));
    return object;
  }

  // Braces that only feed a copy or a larger object are no object of their own.
  bool absorbBraces(const Expr *expression) {
    const InitListExpr *braces = bracesOf(expression);
    if (braces)
      absorbedBraces.insert(braces);
    return braces != nullptr;
  }

  void visit(Slot slot, UseKinds kinds) {
    Stmt *node = *slot;
    allocations.note(slot);
    if (auto *member = dyn_cast<MemberExpr>(node))
      visitMember(member, kinds);
    else if (auto *conversion = dyn_cast<CastExpr>(node))
      visitCast(conversion, kinds);
    else if (auto *unary = dyn_cast<UnaryOperator>(node))
      visitUnary(unary, kinds);
    else if (auto *binary = dyn_cast<BinaryOperator>(node))
      visitBinary(binary, kinds);
    else if (auto *conditional = dyn_cast<ConditionalOperator>(node))
      visitConditional(conditional, kinds);
    else if (auto *call = dyn_cast<CallExpr>(node))
      visitCall(call);
    else if (isa<DeclRefExpr>(node))
      visitName(slot, kinds);
    else if (isa<InitListExpr>(node))
      visitBraces(slot);
    else if (isa<ParenExpr, ArraySubscriptExpr, ExprWithCleanups, ChooseExpr, GenericSelectionExpr,
                 ExtVectorElementExpr, MatrixSubscriptExpr>(node))
      pushChildren(node, kinds);
    else
      visitOther(node);
  }

  void visitOther(Stmt *node) {
    if (auto *construction = dyn_cast<CXXConstructExpr>(node))
      visitConstruction(construction);
    else if (auto *assembly = dyn_cast<GCCAsmStmt>(node))
      visitAssembly(assembly);
    else if (auto *atomic = dyn_cast<AtomicExpr>(node))
      pushChildrenAfter(node, child(node, 0), effectOfAtomic(atomic));
    else if (auto *lambda = dyn_cast<LambdaExpr>(node))
      visitLambda(lambda);
    else if (!isa<ConstantExpr>(node))
      visitWithHiddenChildren(node);
  }

  // Tasks run last in, first out, and a node is visited once: so `special` overrides the default.
  void pushChildrenAfter(Stmt *node, Slot special, UseKinds kinds) {
    pushChildren(node);
    push(special, kinds);
  }

  void visitWithHiddenChildren(Stmt *node) {
    if (auto *declarations = dyn_cast<DeclStmt>(node)) {
      for (Decl *declaration : declarations->decls())
        if (auto *variable = dyn_cast<VarDecl>(declaration))
          visitVariable(variable);
    } else if (auto *defaultArgument = dyn_cast<CXXDefaultArgExpr>(node)) {
      pushDetached(defaultArgument->getExpr());
    } else if (auto *defaultInitializer = dyn_cast<CXXDefaultInitExpr>(node)) {
      pushDetached(defaultInitializer->getExpr());
    } else if (auto *block = dyn_cast<BlockExpr>(node)) {
      pushDetached(block->getBody());
    } else if (auto *outlined = dyn_cast<CapturedStmt>(node)) {
      pushDetached(outlined->getCapturedStmt());
    }
    pushChildren(node);
  }

  void visitMember(MemberExpr *member, UseKinds kinds) {
    Slot base = child(member, 0);
    if (auto *field = dyn_cast<FieldDecl>(member->getMemberDecl())) {
      // Whatever happens to a reference's target, the reference itself is read.
      if (field->getType()->isReferenceType())
        kinds = Load;
      SourceLocation location = member->getExprLoc();
      if (!startsAtNull(member))
        if (auto run = catalogue.useField(field, kinds, origin(location)))
          base = builder.insertAfter(base, mark(*run, location));
    } else if (auto *method = dyn_cast<CXXMethodDecl>(member->getMemberDecl())) {
      kinds = method->isStatic() ? Unused : effectOfMethod(method);
    } else {
      kinds = Unused;
    }
    push(base, kinds);
  }

  // A structured binding is another name for a member.
  void visitName(Slot slot, UseKinds kinds) {
    auto *name = cast<DeclRefExpr>(*slot);
    auto *binding = dyn_cast<BindingDecl>(name->getDecl());
    auto *member = dyn_cast_or_null<MemberExpr>(binding ? binding->getBinding() : nullptr);
    if (auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr)
      if (auto run = catalogue.useField(field, field->getType()->isReferenceType() ? Load : kinds,
                                        origin(name->getLocation())))
        builder.insertBefore(slot, mark(*run, name->getLocation()));
  }

  void visitCast(CastExpr *conversion, UseKinds kinds) {
    Slot operand = child(conversion, 0);
    switch (conversion->getCastKind()) {
    case CK_LValueToRValue:
    case CK_LValueToRValueBitCast:
      push(absorbBraces(conversion->getSubExpr()) ? operand : markWhole(operand, Load), Load);
      break;
    case CK_ArrayToPointerDecay:
    case CK_NoOp:
    case CK_BitCast:
    case CK_LValueBitCast:
    case CK_AddressSpaceConversion:
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived:
      push(operand, kinds);
      break;
    case CK_ToVoid:
      push(operand, Unused);
      break;
    default:
      push(operand);
    }
  }

  void visitUnary(UnaryOperator *unary, UseKinds kinds) {
    push(child(unary, 0), unary->isIncrementDecrementOp() ? Load | Store : kinds);
  }

  void visitBinary(BinaryOperator *binary, UseKinds kinds) {
    Slot left = child(binary, 0);
    Slot right = child(binary, 1);
    if (binary->isAssignmentOp()) {
      push(right);
      push(markWhole(left, Store), binary->isCompoundAssignmentOp() ? Load | Store : Store);
    } else if (binary->isCommaOp()) {
      push(left, Unused);
      push(right, kinds);
    } else {
      bool staysInObject =
          binary->isPtrMemOp() || (binary->isAdditiveOp() && binary->getType()->isPointerType());
      pushChildren(binary, staysInObject ? kinds : Escape);
    }
  }

  // Clang evaluates both arms of `c ? &g.a : &g.b`, since both are constants. Opaque marks stop
  // that, but only where the result need not be a constant itself.
  void visitConditional(ConditionalOperator *conditional, UseKinds kinds) {
    push(child(conditional, 0));
    if (conditional->getTrueExpr()->isEvaluatable(context) &&
        conditional->getFalseExpr()->isEvaluatable(context) &&
        !conditional->getCond()->isEvaluatable(context)) {
      if (mayBeConstantEvaluated)
        return;
      isOpaque = true;
    }
    push(child(conditional, 1), kinds);
    push(child(conditional, 2), kinds);
  }

  void visitCall(CallExpr *call) {
    const FunctionDecl *callee = call->getDirectCallee();
    if (callee && onlyInspectsArguments(callee))
      return;
    pushChildren(call);
    if (!callee || call->getNumArgs() == 0)
      return;
    if (const auto *method = dyn_cast<CXXMethodDecl>(callee)) {
      if (copiesWholeObject(method))
        visitCopySource(argument(call, call->getNumArgs() - 1));
      if (isa<CXXOperatorCallExpr>(call))
        push(argument(call, 0), effectOfMethod(method));
      return;
    }
    CallEffects effects = effectsOfFunction(callee);
    Slot size = effects.sizeArgument && *effects.sizeArgument < call->getNumArgs()
                    ? argument(call, *effects.sizeArgument)
                    : nullptr;
    for (unsigned index = 0; index < std::min(call->getNumArgs(), 2U); index++) {
      push(argument(call, index), effects.arguments[index]);
      if (size && effects.arguments[index] != Escape)
        size = markWholeBytes(call->getArg(index), effects.arguments[index], size);
    }
  }

  // For memcpy and its like. Returns the slot that then holds the size.
  Slot markWholeBytes(const Expr *pointer, UseKinds kinds, Slot size) {
    QualType type = pointer->IgnoreParenCasts()->getType();
    type = context.getBaseElementType(type->isPointerType() ? type->getPointeeType() : type);
    if (!type->isRecordType() || type->isIncompleteType())
      return size;
    uint64_t objectBytes = std::max<int64_t>(context.getTypeSizeInChars(type).getQuantity(), 1);
    Expr::EvalResult bytes;
    uint64_t objects = cast<Expr>(*size)->EvaluateAsInt(bytes, context)
                           ? bytes.Val.getInt().getLimitedValue() / objectBytes
                           : 1;
    SourceLocation location = pointer->getExprLoc();
    if (auto run = catalogue.useWhole(type, kinds, objects, origin(location))) {
      size = builder.insertBefore(size, mark(*run, location));
      push(size);
    }
    return size;
  }

  void visitCopySource(Slot source) {
    auto *expression = cast<Expr>(*source);
    bool isTemporary = absorbBraces(expression) ||
                       isa<MaterializeTemporaryExpr>(expression->IgnoreParens()) ||
                       expression->IgnoreParenCasts()->isPRValue();
    push(markWhole(source, isTemporary ? Store : Load | Store), Load);
  }

  void visitConstruction(CXXConstructExpr *construction) {
    pushChildren(construction);
    if (!construction->isElidable() && copiesWholeObject(construction->getConstructor()))
      visitCopySource(child(construction, 0));
  }

  void visitBraces(Slot slot) {
    auto *braces = cast<InitListExpr>(*slot);
    for (const Expr *element : braces->inits())
      if (element)
        absorbBraces(element);
    pushChildren(braces);
    if (bracesOf(braces) && !absorbedBraces.contains(braces))
      markWhole(slot, Store);
  }

  void visitVariable(VarDecl *variable) {
    Expr *value = variable->getInit();
    if (!value)
      return;
    bool hasBraces = absorbBraces(value);
    if (variable->hasGlobalStorage()) {
      if (!context.getLangOpts().CPlusPlus || variable->hasConstantInitialization() ||
          value->isConstantInitializer(context, variable->getType()->isReferenceType()))
        builder.claim(value);
      return;
    }
    const auto *copy = dyn_cast<ImplicitCastExpr>(value);
    if (!hasBraces && !(copy && copy->getCastKind() == CK_LValueToRValue))
      return;
    const auto *array = context.getAsConstantArrayType(variable->getType());
    if (auto run = catalogue.useWhole(context.getBaseElementType(variable->getType()), Store,
                                      array ? context.getConstantArrayElementCount(array) : 1,
                                      origin(variable->getLocation())))
      builder.insertAtDeclaration(variable, *run);
  }

  void visitAssembly(GCCAsmStmt *assembly) {
    unsigned outputs = assembly->getNumOutputs();
    for (unsigned index = 0; index < outputs; index++)
      push(child(assembly, index), assembly->isOutputPlusConstraint(index) ? Load | Store : Store);
    for (unsigned index = 0; index < assembly->getNumInputs(); index++)
      push(child(assembly, outputs + index),
           assembly->getInputExpr(index)->isGLValue() ? Load : Escape);
  }

  void visitLambda(LambdaExpr *lambda) {
    lambdas.push_back(lambda->getLambdaClass());
    for (Expr *&capture : lambda->capture_inits())
      push(reinterpret_cast<Slot>(&capture));
  }

  // Each member's store is marked just before the next thing that may throw, or else in the body.
  void markInitializers(CXXConstructorDecl *constructor) {
    SmallVector<Stmt *> pendingMarks;
    for (CXXCtorInitializer *&initializer : constructor->inits()) {
      FieldDecl *field = initializer->getAnyMember();
      if (!initializer->isWritten() && !initializer->isInClassMemberInitializer())
        continue;
      Expr *value = initializer->getInit();
      SourceLocation location = initializer->getSourceLocation();
      Slot slot = builder.detachedSlot(value);
      push(slot);
      drain();
      if (!field)
        continue;
      if (value->isPRValue() && !value->getType()->isArrayType() && value->HasSideEffects(context))
        while (!pendingMarks.empty())
          builder.insertBefore(slot, cast<Expr>(pendingMarks.pop_back_val()));
      if (*slot != value)
        builder.replaceInitializer(initializer, cast<Expr>(*slot));
      if (auto run = catalogue.useField(field, Store, origin(location)))
        pendingMarks.push_back(builder.mark(*run, location));
    }
    if (!pendingMarks.empty())
      builder.insertAtStart(constructor, pendingMarks);
  }

  ASTContext &context;
  Catalogue &catalogue;
  MarkBuilder &builder;
  AllocationFinder allocations;
  std::string functionName;
  bool mayBeConstantEvaluated = false;
  bool isOpaque = false;
  std::vector<Task> tasks;
  llvm::DenseSet<const InitListExpr *> absorbedBraces;
  std::vector<Decl *> lambdas;
};

} // namespace

std::vector<Decl *> markFunction(FunctionDecl *function, Catalogue &catalogue,
                                 MarkBuilder &builder) {
  UseMarker marker(function, catalogue, builder);
  marker.markFunction(function);
  return marker.takeLambdas();
}

std::vector<Decl *> markGlobalInitializer(VarDecl *variable, Catalogue &catalogue,
                                          MarkBuilder &builder) {
  UseMarker marker(variable, catalogue, builder);
  marker.markGlobal(variable);
  return marker.takeLambdas();
}

} // namespace cachefrag
