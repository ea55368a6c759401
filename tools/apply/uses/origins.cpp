#include "uses/origins.h"

using namespace clang;

namespace cachefrag {
namespace {

const ValueDecl *variableOrFieldOf(const Expr *expression) {
  expression = expression->IgnoreParens();
  if (const auto *member = dyn_cast<MemberExpr>(expression))
    return member->getMemberDecl();
  const auto *reference = dyn_cast<DeclRefExpr>(expression);
  return reference ? reference->getDecl() : nullptr;
}

// A step such as `next += size` counts as a value of its own.
std::vector<const Expr *> valuesGivenTo(const ValueDecl *named, const FunctionDecl *function) {
  std::vector<const Expr *> values;
  if (const auto *variable = dyn_cast<VarDecl>(named); variable && variable->getInit())
    values.push_back(variable->getInit());
  hasPart(function ? function->getBody() : nullptr, [&](const Stmt *part) {
    if (const auto *assignment = dyn_cast<BinaryOperator>(part);
        assignment && assignment->isAssignmentOp() &&
        variableOrFieldOf(assignment->getLHS()) == named)
      values.push_back(assignment);
    return false;
  });
  return values;
}

// The operands that it passes on unchanged.
std::vector<const Expr *> copiedOperands(const Expr *expression) {
  if (isa<ParenExpr, CastExpr, FullExpr>(expression))
    return {cast<Expr>(*expression->child_begin())};
  if (const auto *choice = dyn_cast<ConditionalOperator>(expression))
    return {choice->getTrueExpr(), choice->getFalseExpr()};
  if (const auto *choice = dyn_cast<BinaryConditionalOperator>(expression))
    return {choice->getCommon(), choice->getFalseExpr()};
  if (const auto *binary = dyn_cast<BinaryOperator>(expression);
      binary && (binary->isCommaOp() || binary->getOpcode() == BO_Assign))
    return {binary->getRHS()};
  if (const auto *call = dyn_cast<CallExpr>(expression);
      libraryCallee(call) == "memset" && call->getNumArgs())
    return {call->getArg(0)};
  return {};
}

// It is allocated as bytes, or cut out of a buffer. What realloc returns was there before.
bool isRawMemory(const Expr *origin) {
  if (origin->getType()->isArrayType())
    return pins::isByte(origin->getType()->getAsArrayTypeUnsafe()->getElementType());
  if (!isUntypedPointer(origin->getType()))
    return false;
  if (const auto *binary = dyn_cast<BinaryOperator>(origin))
    return binary->getOpcode() == BO_Add || binary->getOpcode() == BO_AddAssign;
  if (const auto *unary = dyn_cast<UnaryOperator>(origin))
    return unary->getOpcode() == UO_AddrOf;
  StringRef library = libraryCallee(origin);
  if (library.empty())
    return isa<CXXNewExpr>(origin);
  return (library.contains("alloc") && !library.contains("realloc")) || library == "mmap" ||
         cast<CallExpr>(origin)->getDirectCallee()->isReplaceableGlobalAllocationFunction();
}

void addOrigin(const Expr *expression, Origin &origin) {
  origin.isRawMemory |= isRawMemory(expression);
  const auto *call = dyn_cast<CallExpr>(expression);
  if (call && call->getDirectCallee() && isUntypedPointer(call->getType()) &&
      libraryCallee(call).empty())
    origin.functions.insert(call->getDirectCallee()->getNameAsString());
}

} // namespace

std::vector<const Expr *> originsOf(const UseContext &context, const Expr *pointer) {
  std::vector<const Expr *> origins;
  std::vector<const Expr *> pending = {pointer};
  std::set<const ValueDecl *> seen;
  while (!pending.empty()) {
    const Expr *next = pending.back();
    pending.pop_back();
    if (next->getType().isNull())
      continue;
    bool isUntyped = isUntypedPointer(next->getType());
    const ValueDecl *named = variableOrFieldOf(next);
    std::vector<const Expr *> operands = copiedOperands(next);
    if (!isUntyped || (!named && operands.empty()))
      origins.push_back(next);
    else if (!named)
      llvm::append_range(pending, operands);
    else if (seen.insert(named).second)
      llvm::append_range(pending, valuesGivenTo(named, context.function));
  }
  return origins;
}

void readResultOrigin(UseContext &context, const FunctionDecl *function) {
  if (!function->doesThisDeclarationHaveABody() || function->isTemplated() ||
      pins::isInSystemHeader(function) || !isUntypedPointer(function->getReturnType()))
    return;
  Origin &result = context.unit.results[function->getNameAsString()];
  hasPart(function->getBody(), [&](const Stmt *part) {
    if (const auto *leaving = dyn_cast<ReturnStmt>(part); leaving && leaving->getRetValue())
      for (const Expr *origin : originsOf(context, leaving->getRetValue()))
        addOrigin(origin, result);
    return false;
  });
}

void readCastOrigin(UseContext &context, const CastExpr *cast) {
  const Subject *subject = context.pointedTo(cast->getType());
  if (!subject || !isUntypedPointer(cast->getSubExpr()->getType()))
    return;
  auto measuresSubject = [&](const Stmt *part) {
    return context.find(pins::measuredRecord(context.ast, part)) == subject;
  };
  Origin converted;
  for (const Expr *origin : originsOf(context, cast->getSubExpr()))
    if (!hasPart(origin, measuresSubject)) // calls.h judges an allocation
      addOrigin(origin, converted);
  if (converted.isRawMemory || !converted.functions.empty())
    subject->uses->conversions.emplace_back(context.locator.place(cast->getExprLoc()),
                                            std::move(converted));
}

} // namespace cachefrag
