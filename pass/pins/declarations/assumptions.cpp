#include "pins/declarations/assumptions.h"

#include "pins/declarations/alignment.h"
#include "pins/declarations/sizes.h"
#include "pins/facts/code.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Smaller numbers are null pointers with an offset, or marks such as a hash table's tombstone.
constexpr int64_t LowestDeviceAddress = 4096;

void keepSidesOf(FactWriter &facts, ArrayRef<const FieldDecl *> fields, const char *reason,
                 const Expr *where) {
  for (const FieldDecl *field : fields)
    facts.pin(CF_PIN_BARRIER, field, field, reason, where->getBeginLoc());
}

const RecordDecl *sizeOperand(const ASTContext &context, const Expr *operand) {
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(operand->IgnoreParenCasts());
  return size && !size->getTypeOfArgument()->isArrayType() ? measuredRecord(context, size)
                                                           : nullptr;
}

// The last field, and its own last field and so on, if the innermost is an array.
bool pinTrailingArray(FactWriter &facts, const RecordDecl *record, const Expr *where) {
  const FieldDecl *last = record ? lastField(record) : nullptr;
  if (!last || !(last->getType()->isArrayType() ||
                 pinTrailingArray(facts, definitionOf(last->getType()), where)))
    return false;
  facts.pin(CF_PIN_LAST, last, last,
            "a trailing array, of which only a part is allocated or copied", where->getBeginLoc());
  return true;
}

// `sizeof(T) - n` leaves out the struct's end, or its start.
void pinShortenedSize(FactWriter &facts, const RecordDecl *record, const BinaryOperator *binary) {
  bool mentionsOffset =
      mentions(binary->getRHS(), [](const Stmt *part) { return isa<OffsetOfExpr>(part); });
  std::optional<int64_t> bytes = constantValue(facts.context, binary->getRHS());
  if (mentionsOffset || bytes == 0)
    return;
  pinTrailingArray(facts, record, binary);
  uint64_t bits = bytes.value_or(0) * BitsPerByte;
  uint64_t totalBits = sizeBytes(facts.context, typeOf(record)) * BitsPerByte;
  const FieldDecl *last = lastField(record);
  for (const FieldDecl *field : record->fields()) {
    uint64_t offset = offsetBits(field);
    uint64_t fieldBits = sizeBytes(facts.context, field->getType()) * BitsPerByte;
    if (bits > BitsPerByte &&
        (offset == bits || offset + bits == totalBits || (field == last && fieldBits == bits)))
      keepSidesOf(facts, field, "a length is made by taking part of it off its size", binary);
  }
}

// `(char *)&s->end - (char *)&s->begin`, or the same with `<`.
void pinAddressPair(FactWriter &facts, const BinaryOperator *binary) {
  const Expr *base = nullptr;
  auto left = addressedFields(binary->getLHS(), base);
  auto right = addressedFields(binary->getRHS(), base);
  for (auto [one, other] : llvm::zip(left, right))
    if (one != other && owningRecord(one) == owningRecord(other))
      keepSidesOf(facts, {one, other}, "the distance between two fields is used", binary);
}

void pinComparison(FactWriter &facts, const BinaryOperator *binary, const Expr *one,
                   const Expr *other) {
  bool isConstant = constantValue(facts.context, other).has_value();
  // A table of offsets may be searched for one.
  if (binary->isRelationalOp() || isConstant)
    keepSidesOf(facts, fieldsOfOffset(facts.context, one), "its offset is compared", one);
  const RecordDecl *record = sizeOperand(facts.context, one);
  if (record && isConstant && !isInSystemHeader(record))
    facts.pinAll(CF_PIN_SIZE, record, "its size is compared with a number", one->getBeginLoc());
}

// `offsetof(T, b) / sizeof(int)` and `&p->b - (int *)p` may be an index into another table.
void pinFieldNumber(FactWriter &facts, const BinaryOperator *binary) {
  const Expr *left = binary->getLHS();
  const Expr *base = nullptr;
  SmallVector<const FieldDecl *, 2> fields;
  if (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Shr)
    fields = fieldsOfOffset(facts.context, left);
  else if (binary->getOpcode() == BO_Sub && binary->getRHS()->getType()->isPointerType() &&
           !isByte(left->getType()->getPointeeType()) &&
           definitionOf(binary->getRHS()->IgnoreParenCasts()->getType()->getPointeeType()) &&
           !definitionOf(left->getType()->getPointeeType()))
    fields = addressedFields(left, base);
  for (const FieldDecl *field : fields)
    facts.pin(CF_PIN_BARRIER, field, field, "its offset is turned into an index",
              binary->getBeginLoc(), CF_DECLARED_DOUBT);
}

void pinBinary(FactWriter &facts, const BinaryOperator *binary) {
  const Expr *left = binary->getLHS();
  const Expr *right = binary->getRHS();
  bool subtracts = binary->getOpcode() == BO_Sub;
  if (subtracts || binary->isRelationalOp())
    pinAddressPair(facts, binary);
  pinFieldNumber(facts, binary);
  for (auto [one, other] : {std::pair(left, right), std::pair(right, left)}) {
    const RecordDecl *record = sizeOperand(facts.context, one);
    if (binary->isComparisonOp() && (record || !fieldsOfOffset(facts.context, one).empty()))
      pinComparison(facts, binary, one, other);
    else if (record && subtracts && one == left)
      pinShortenedSize(facts, record, binary);
  }
}

// The operands whose truth or value decides which way the statement goes.
SmallVector<const Expr *, 2> conditionsOf(const Stmt *statement) {
  if (const auto *branch = dyn_cast<IfStmt>(statement))
    return {branch->getCond()};
  if (const auto *choice = dyn_cast<SwitchStmt>(statement))
    return {choice->getCond()};
  if (const auto *choice = dyn_cast<ConditionalOperator>(statement))
    return {choice->getCond()};
  if (const auto *unary = dyn_cast<UnaryOperator>(statement);
      unary && unary->getOpcode() == UO_LNot)
    return {unary->getSubExpr()};
  if (const auto *binary = dyn_cast<BinaryOperator>(statement); binary && binary->isLogicalOp())
    return {binary->getLHS(), binary->getRHS()};
  return {};
}

} // namespace

const FieldDecl *lastField(const RecordDecl *record) {
  const FieldDecl *last = nullptr;
  for (const FieldDecl *field : record->fields())
    last = field;
  return last;
}

void pinAssumptions(FactWriter &facts, const Stmt *statement) {
  pinAssumedSizes(facts, statement);
  pinAssumedAlignment(facts, statement);
  for (const Expr *condition : conditionsOf(statement))
    if (condition)
      keepSidesOf(facts, fieldsOfOffset(facts.context, condition), "its offset is compared",
                  condition);
  if (const auto *binary = dyn_cast<BinaryOperator>(statement))
    return pinBinary(facts, binary);
  const auto *conversion = dyn_cast<CastExpr>(statement);
  if (!conversion || conversion->getCastKind() != CK_IntegralToPointer)
    return;
  const RecordDecl *record = definitionOf(conversion->getType()->getPointeeType());
  int64_t address = constantValue(facts.context, conversion->getSubExpr()).value_or(0);
  // A poison value such as 0xdeadbeef is not aligned.
  if (record && address >= LowestDeviceAddress && address % 4 == 0)
    facts.pinAll(CF_PIN_PREFIX, record, "placed at a fixed address", conversion->getBeginLoc(),
                 CF_DECLARED_WHOLE);
}

bool isSizeLimit(const ASTContext &context, const Stmt *condition) {
  const auto *binary = dyn_cast<BinaryOperator>(condition);
  if (!binary || !binary->isRelationalOp())
    return false;
  bool isLess = binary->getOpcode() == BO_LT || binary->getOpcode() == BO_LE;
  return sizeOperand(context, isLess ? binary->getLHS() : binary->getRHS());
}

void pinAssertedOffsets(FactWriter &facts, const Expr *condition) {
  forEachWithin(condition, [&](const Stmt *part) {
    if (isa<OffsetOfExpr, UnaryOperator>(part))
      keepSidesOf(facts, fieldsOfOffset(facts.context, cast<Expr>(part)),
                  "a static assertion checks its offset", cast<Expr>(part));
    return true;
  });
}

} // namespace cachefrag::pins
