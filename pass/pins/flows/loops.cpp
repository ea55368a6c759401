#include "pins/flows/loops.h"

#include "pins/facts/code.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// A variable that the loop counts with gives each element another value.
bool isCounter(const Stmt *loop, const Expr *value) {
  const auto *stored = dyn_cast<DeclRefExpr>(value->IgnoreParenCasts());
  bool isChanged = false;
  forEachWithin(stored ? loop : nullptr, [&](const Stmt *part) {
    const auto *step = dyn_cast<UnaryOperator>(part);
    const auto *sum = dyn_cast<CompoundAssignOperator>(part);
    const Expr *target = sum                                      ? sum->getLHS()
                         : step && step->isIncrementDecrementOp() ? step->getSubExpr()
                                                                  : nullptr;
    const auto *changed = dyn_cast_or_null<DeclRefExpr>(target);
    isChanged |= changed && changed->getDecl() == stored->getDecl();
    return true;
  });
  return isChanged;
}

bool onlyMoves(const Stmt *loop, const Stmt *body) {
  bool isPlain = true;
  bool storesElement = false;
  forEachWithin(body, [&](const Stmt *part) {
    if (const auto *binary = dyn_cast<BinaryOperator>(part)) {
      const Expr *target = binary->getLHS()->IgnoreParens();
      bool assigns = binary->getOpcode() == BO_Assign;
      storesElement |= assigns && isa<UnaryOperator, ArraySubscriptExpr>(target);
      isPlain &= assigns ? !isa<MemberExpr>(target) && !isCounter(loop, binary->getRHS())
                         : binary->isCommaOp() || binary->getType()->isPointerType();
    } else if (const auto *unary = dyn_cast<UnaryOperator>(part)) {
      isPlain &= unary->getOpcode() == UO_Deref ||
                 (unary->isIncrementDecrementOp() && isa<DeclRefExpr>(unary->getSubExpr()));
    } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(part)) {
      isPlain &= isa<DeclRefExpr, UnaryOperator>(element->getIdx()->IgnoreParenImpCasts());
    } else if (const auto *conversion = dyn_cast<CastExpr>(part)) {
      isPlain &= !conversion->getType()->isFloatingType() ||
                 conversion->getCastKind() == CK_LValueToRValue;
    } else {
      isPlain &= isa<CompoundStmt, DeclStmt, DeclRefExpr, MemberExpr, ParenExpr, IntegerLiteral,
                     CharacterLiteral>(part);
    }
    return isPlain;
  });
  return isPlain && storesElement;
}

} // namespace

std::optional<Loop> loopOf(const ASTContext &context, const Stmt *statement) {
  const Expr *condition = nullptr;
  const Stmt *body = nullptr;
  if (const auto *counted = dyn_cast<ForStmt>(statement))
    std::tie(condition, body) = std::pair(counted->getCond(), counted->getBody());
  else if (const auto *tested = dyn_cast<WhileStmt>(statement))
    std::tie(condition, body) = std::pair(tested->getCond(), tested->getBody());
  else if (const auto *repeated = dyn_cast<DoStmt>(statement))
    std::tie(condition, body) = std::pair(repeated->getCond(), repeated->getBody());
  if (!condition || constantValue(context, condition) == 0)
    return std::nullopt;
  Loop loop{statement, {}};
  forEachWithin(condition, [&](const Stmt *part) {
    const auto *reference = dyn_cast<DeclRefExpr>(part);
    const auto *member = dyn_cast<MemberExpr>(part);
    const ValueDecl *named = reference ? reference->getDecl()
                             : member  ? member->getMemberDecl()
                                       : nullptr;
    if (isa_and_nonnull<VarDecl, FieldDecl>(named) && named->getType()->isIntegerType())
      loop.bounds.push_back(named);
    return true;
  });
  if (const auto *test = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
      test && test->getOpcode() == BO_LT)
    loop.constantBound = std::max<int64_t>(constantValue(context, test->getRHS()).value_or(0), 0);
  loop.onlyMoves = onlyMoves(statement, body);
  return loop;
}

} // namespace cachefrag::pins
