#include "frontend/mark_builder.h"

#include "handoff.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace cachefrag {

// `const`, so that an expression without side effects still has none.
static FunctionDecl *declare(ASTContext &context, StringRef name, QualType result,
                             ArrayRef<QualType> types) {
  QualType type = context.getFunctionType(result, types, FunctionProtoType::ExtProtoInfo());
  auto *function = FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                                        &context.Idents.get(name), type, nullptr, SC_Extern);
  SmallVector<ParmVarDecl *> parameters;
  for (QualType parameter : types)
    parameters.push_back(ParmVarDecl::Create(context, function, {}, {}, nullptr, parameter, nullptr,
                                             SC_None, nullptr));
  function->setParams(parameters);
  function->setImplicit();
  // A C++ module that owned it would put its own name into the function's.
  function->setModuleOwnershipKind(Decl::ModuleOwnershipKind::Unowned);
  function->addAttr(ConstAttr::CreateImplicit(context));
  function->addAttr(NoThrowAttr::CreateImplicit(context));
  function->addAttr(NoDebugAttr::CreateImplicit(context));
  return function;
}

MarkBuilder::MarkBuilder(ASTContext &context)
    : context(context), markFunction(declare(context, handoff::MarkFunction, context.BoolTy,
                                             {context.UnsignedIntTy})),
      assumeFunction(declare(context, "__builtin_assume", context.VoidTy, {context.BoolTy})),
      factorFunction(declare(context, handoff::FactorMarkFunction, context.BoolTy,
                             {context.UnsignedLongLongTy, context.UnsignedLongLongTy})),
      allocationFunction(declare(context, handoff::AllocationMarkFunction, context.BoolTy,
                                 {context.UnsignedLongLongTy, context.VoidPtrTy,
                                  context.UnsignedLongLongTy, context.UnsignedLongLongTy})) {
  assumeFunction->addAttr(BuiltinAttr::CreateImplicit(context, Builtin::BI__builtin_assume));
}

Expr *MarkBuilder::call(FunctionDecl *callee, ArrayRef<Expr *> arguments) {
  SourceLocation location = arguments.front()->getExprLoc();
  Expr *name =
      DeclRefExpr::Create(context, {}, {}, callee, false, location, callee->getType(), VK_LValue);
  Expr *pointer =
      ImplicitCastExpr::Create(context, context.getPointerType(callee->getType()),
                               CK_FunctionToPointerDecay, name, nullptr, VK_PRValue, {});
  return CallExpr::Create(context, pointer, arguments, callee->getReturnType(), VK_PRValue,
                          location, {});
}

Expr *MarkBuilder::opaqueMark(uint32_t run, SourceLocation location) {
  llvm::APInt value(context.getIntWidth(context.UnsignedIntTy), run);
  return call(markFunction,
              IntegerLiteral::Create(context, value, context.UnsignedIntTy, location));
}

Expr *MarkBuilder::mark(uint32_t run, SourceLocation location) {
  return call(assumeFunction, opaqueMark(run, location));
}

BinaryOperator *MarkBuilder::comma(Expr *left, Expr *right) {
  return BinaryOperator::Create(context, left, right, BO_Comma, right->getType(),
                                right->getValueKind(), right->getObjectKind(), left->getExprLoc(),
                                {});
}

UnaryOperator *MarkBuilder::addressOf(Expr *object) {
  return UnaryOperator::Create(context, object, UO_AddrOf,
                               context.getPointerType(object->getType()), VK_PRValue, OK_Ordinary,
                               object->getExprLoc(), false, {});
}

void MarkBuilder::replace(Slot slot, Stmt *node) {
  undoSteps.emplace_back([slot, original = *slot] { *slot = original; });
  *slot = node;
  claim(node);
}

Slot MarkBuilder::insertBefore(Slot expression, Expr *mark) {
  replace(expression, comma(mark, cast<Expr>(*expression)));
  return child(*expression, 1);
}

// Writes `(&object)[mark, 0]` or `&pointer[mark, 0]`. Unlike a call around the pointer, these keep
// what Clang knows of the object's alignment and aliasing, as inside packed structs and unions.
Slot MarkBuilder::insertAfter(Slot object, Expr *mark) {
  auto *original = cast<Expr>(*object);
  bool isPointer = original->getType()->isPointerType();
  if (!isPointer && !original->isGLValue())
    return insertBefore(object, mark);
  Expr *pointer = isPointer ? original : addressOf(original);
  SourceLocation location = mark->getExprLoc();
  Expr *zero = IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(context.IntTy), 0),
                                      context.IntTy, location);
  Expr *element = new (context)
      ArraySubscriptExpr(pointer, comma(mark, zero), pointer->getType()->getPointeeType(),
                         VK_LValue, OK_Ordinary, location);
  replace(object, isPointer ? addressOf(element) : element);
  return child(isPointer ? element : pointer, 0);
}

// Writes `value ?: ...` with a condition that always holds, and `(mark(value), value)` as its
// result. No other expression names a value twice, evaluates it once, and stays a constant if it
// was one. The first of the constants comes before the value among the mark's arguments.
void MarkBuilder::markValue(Slot expression, FunctionDecl *function, CastKind conversion,
                            ArrayRef<uint64_t> constants) {
  auto *original = cast<Expr>(*expression);
  SourceLocation location = original->getExprLoc();
  auto literal = [&](uint64_t number) -> Expr * {
    QualType type = context.UnsignedLongLongTy;
    return IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(type), number), type,
                                  location);
  };
  auto *value = new (context)
      OpaqueValueExpr(location, original->getType(), VK_PRValue, OK_Ordinary, original);
  SmallVector<Expr *> arguments(llvm::map_range(constants, literal));
  arguments.insert(arguments.begin() + 1,
                   ImplicitCastExpr::Create(context, function->getParamDecl(1)->getType(),
                                            conversion, value, nullptr, VK_PRValue, {}));
  Expr *marked = comma(call(assumeFunction, call(function, arguments)), value);
  replace(expression, new (context) BinaryConditionalOperator(
                          original, value, literal(1), marked, value, location, location,
                          original->getType(), VK_PRValue, OK_Ordinary));
}

void MarkBuilder::markFactor(Slot integer, uint32_t site) {
  markValue(integer, factorFunction, CK_IntegralCast, {site});
}

void MarkBuilder::markAllocation(Slot pointer, uint32_t site, uint64_t constantFactor,
                                 unsigned factorCount) {
  markValue(pointer, allocationFunction, CK_BitCast, {site, constantFactor, factorCount});
}

void MarkBuilder::insertAtStart(FunctionDecl *function, ArrayRef<Stmt *> marks) {
  Stmt *body = function->getBody();
  // A function-try-block and a coroutine hold their statements as their first child.
  Slot slot = isa<CompoundStmt>(body) ? nullptr : child(body, 0);
  Stmt *block = slot ? *slot : body;
  SmallVector<Stmt *> statements(marks);
  statements.push_back(block);
  Stmt *marked =
      CompoundStmt::Create(context, statements, {}, block->getBeginLoc(), block->getEndLoc());
  if (slot) {
    replace(slot, marked);
    return;
  }
  undoSteps.emplace_back([function, body] { function->setBody(body); });
  function->setBody(marked);
}

// A mark inside a constant initialiser would be folded away with it.
void MarkBuilder::insertAtDeclaration(VarDecl *variable, uint32_t run) {
  if (markedVariables.insert(variable).second)
    variable->addAttr(AnnotateAttr::CreateImplicit(
        context, (handoff::MarkAnnotation + Twine(run)).str(), nullptr, 0));
}

void MarkBuilder::replaceInitializer(CXXCtorInitializer *&initializer, Expr *value) {
  undoSteps.emplace_back([&initializer, original = initializer] { initializer = original; });
  SourceLocation location = initializer->getMemberLocation();
  if (IndirectFieldDecl *field = initializer->getIndirectMember())
    initializer = new (context) CXXCtorInitializer(context, field, location, {}, value, {});
  else
    initializer = new (context)
        CXXCtorInitializer(context, initializer->getMember(), location, {}, value, {});
}

void MarkBuilder::undo() {
  for (const auto &step : llvm::reverse(undoSteps))
    step();
  undoSteps.clear();
  claimed.clear();
  detachedSlots.clear();
}

} // namespace cachefrag
