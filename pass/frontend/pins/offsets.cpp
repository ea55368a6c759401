#include "frontend/pins/offsets.h"

#include "frontend/pins/calls.h"
#include "records/record_description.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

using FieldPath = SmallVector<const FieldDecl *, 2>;

// The fields in `&base->a.b`, or in `base->a.array`; `base` is set to what they start from.
FieldPath addressedPath(const Expr *address, const Expr *&base) {
  FieldPath path;
  base = address->IgnoreParenCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(base); unary && unary->getOpcode() == UO_AddrOf)
    base = unary->getSubExpr()->IgnoreParens();
  else if (!base->getType()->isArrayType())
    return path;
  while (const auto *member = dyn_cast<MemberExpr>(base)) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (!field)
      break;
    path.insert(path.begin(), field);
    base = member->getBase()->IgnoreParenCasts();
    if (member->isArrow())
      break;
  }
  return path;
}

bool isAddress(const Expr *expression) {
  return expression->getType()->isPointerType() ||
         expression->IgnoreParenCasts()->getType()->isPointerType();
}

bool isAddressDifference(const Stmt *statement) {
  const auto *binary = dyn_cast<BinaryOperator>(statement);
  return binary && binary->getOpcode() == BO_Sub && isAddress(binary->getLHS()) &&
         isAddress(binary->getRHS());
}

bool namesAnOffset(const NamedDecl *declaration) {
  return hasFragment(identifierOf(declaration), {"off", "ofs"});
}

bool isSizeArgument(const Call &call, const Stmt *argument) {
  size_t index = llvm::find(call.arguments, argument) - call.arguments.begin();
  const ParmVarDecl *parameter = call.callee && index < call.callee->getNumParams()
                                     ? call.callee->getParamDecl(index)
                                     : nullptr;
  if (namesAnOffset(parameter))
    return false;
  if (call.role == Call::Seen || call.role == Call::Unseen || call.role == Call::Harmless)
    return call.allocates() || call.suggestsBytes() ||
           hasWord(identifierOf(parameter),
                   {"n", "size", "sz", "len", "length", "bytes", "byte", "nbytes", "count"});
  return true;
}

// An offset that leads from an object to its field, or back, is right in every order. One that
// serves as a length, or is compared, divides the struct into the fields before it and the rest.
bool onlyLocatesField(const Layouts &layouts, const Stmt *offset, const Position &position) {
  const Stmt *child = offset;
  while (const Stmt *parent = position.parent(child, true)) {
    if (const ValueDecl *target = assignee(parent, child))
      return namesAnOffset(target);
    if (std::optional<Call> call = Call::of(parent, layouts))
      return !isSizeArgument(*call, child);
    if (isa<InitListExpr, DesignatedInitExpr, ArraySubscriptExpr, AsmStmt, SwitchCase>(parent))
      return true;
    if (const auto *binary = dyn_cast<BinaryOperator>(parent)) {
      const Expr *other = binary->getLHS() == child ? binary->getRHS() : binary->getLHS();
      if (binary->isComparisonOp())
        return binary->isEqualityOp() && !constantValue(layouts.context, other);
      if (isAddress(other))
        return true;
      if (binary->getOpcode() == BO_Sub && constantValue(layouts.context, other))
        return false;
    } else if (!isa<ConditionalOperator, UnaryOperator>(parent)) {
      break;
    }
    child = parent;
  }
  return namesAnOffset(dyn_cast<NamedDecl>(position.owner));
}

bool isCompared(const Stmt *offset, const Position &position) {
  const auto *binary = dyn_cast_or_null<BinaryOperator>(position.parent(offset, true));
  return binary && binary->isComparisonOp();
}

void pinOffset(PinSet &pins, const Stmt *offset, const FieldPath &path, const Position &position) {
  SourceLocation location = offset->getBeginLoc();
  if (isa<StaticAssertDecl>(position.owner)) {
    for (const FieldDecl *field : path)
      pins.keepSides(field, {"a static assertion checks its offset", location});
  } else if (!onlyLocatesField(pins.layouts, offset, position)) {
    Cause cause{isCompared(offset, position) ? "its offset is compared"
                                             : "its offset is used as a length",
                location};
    for (const FieldDecl *field : path)
      pins.keepSides(field, cause);
  }
}

// `(char *)&s->end - (char *)&s->begin`, or the same with `<`.
void pinAddressPair(PinSet &pins, const BinaryOperator *binary, const Position &position) {
  const Expr *leftBase = nullptr;
  const Expr *rightBase = nullptr;
  FieldPath left = addressedPath(binary->getLHS(), leftBase);
  FieldPath right = addressedPath(binary->getRHS(), rightBase);
  auto owner = [](const FieldPath &path, const Expr *base) -> const RecordDecl * {
    if (!path.empty())
      return owningRecord(path.front());
    QualType type = base->getType();
    return definitionOf(type->isPointerType() ? type->getPointeeType() : type);
  };
  if (left == right || owner(left, leftBase) != owner(right, rightBase))
    return;
  if (left.empty() || right.empty()) {
    if (binary->getOpcode() == BO_Sub)
      pinOffset(pins, binary, left.empty() ? right : left, position);
    return;
  }
  for (const FieldPath *path : {&left, &right})
    for (const FieldDecl *field : *path)
      pins.keepSides(field,
                     {"the distance between two fields' addresses is used", binary->getExprLoc()});
}

// `malloc(sizeof(T) + extra)` makes room for a last array that is declared shorter than it is used.
void pinExtendedArray(PinSet &pins, const RecordDecl *record, const Stmt *size,
                      const Position &position) {
  const std::vector<Part> &parts = pins.layouts.parts(record);
  if (parts.empty() || !parts.back().field || !parts.back().type->isArrayType())
    return;
  const Stmt *child = size;
  const Stmt *parent = position.parent(child, true);
  bool addsVariable = false;
  bool addsBytes = false;
  for (const BinaryOperator *sum;
       (sum = dyn_cast_or_null<BinaryOperator>(parent)) && sum->isAdditiveOp();) {
    const Expr *other = sum->getLHS() == child ? sum->getRHS() : sum->getLHS();
    if (isAddress(other))
      return;
    if (sum->getOpcode() == BO_Add) {
      addsVariable |= !constantValue(pins.layouts.context, other);
      addsBytes |= !measuredRecord(pins.layouts, other->IgnoreParenCasts());
    }
    child = parent;
    parent = position.parent(child, true);
  }
  std::optional<Call> call = parent ? Call::of(parent, pins.layouts) : std::nullopt;
  if (call ? call->allocates() && addsBytes : addsVariable)
    pins.keepLast(parts.back().field,
                  {"a trailing array, with room added to the struct's size", size->getBeginLoc()});
}

} // namespace

FieldPath offsetofPath(const Stmt *statement) {
  FieldPath path;
  if (const auto *builtin = dyn_cast<OffsetOfExpr>(statement)) {
    for (unsigned index = 0; index < builtin->getNumComponents(); index++)
      if (builtin->getComponent(index).getKind() == OffsetOfNode::Field)
        path.push_back(builtin->getComponent(index).getField());
  } else if (const auto *cast = dyn_cast<CastExpr>(statement);
             cast && cast->getCastKind() == CK_PointerToIntegral) {
    const Expr *base = nullptr;
    path = addressedPath(cast->getSubExpr(), base);
    if (!isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(base))
      path.clear();
  }
  return path;
}

bool measuresFields(const Expr *expression) {
  return anyWithin(expression, [](const Stmt *inner) {
    const Expr *base = nullptr;
    return !offsetofPath(inner).empty() ||
           (isAddressDifference(inner) &&
            !addressedPath(cast<BinaryOperator>(inner)->getLHS(), base).empty());
  });
}

const RecordDecl *measuredRecord(const Layouts &layouts, const Stmt *statement) {
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement);
  if (!size || size->getKind() != UETT_SizeOf)
    return nullptr;
  return layouts.elementRecord(size->getTypeOfArgument().getNonReferenceType());
}

void pinOffsetArithmetic(PinSet &pins, const Stmt *statement, const Position &position) {
  if (FieldPath path = offsetofPath(statement); !path.empty())
    pinOffset(pins, statement, path, position);
  else if (const RecordDecl *record = measuredRecord(pins.layouts, statement))
    pinExtendedArray(pins, record, statement, position);
  else if (const auto *binary = dyn_cast<BinaryOperator>(statement);
           binary && (isAddressDifference(binary) ||
                      (binary->isRelationalOp() && isAddress(binary->getLHS()))))
    pinAddressPair(pins, binary, position);
}

} // namespace cachefrag::old_pins
