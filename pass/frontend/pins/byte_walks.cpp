// The rules for pointer arithmetic and single bytes. Those for calls are in byte_uses.cpp.
#include "frontend/pins/byte_uses.h"

#include "frontend/pins/offsets.h"
#include "frontend/pins/overlays.h"
#include "records/record_description.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// Fields of the C library through which the kernel reads or writes memory.
bool isKernelBuffer(const ValueDecl *field) {
  StringRef name = identifierOf(field);
  return name == "iov_base" || name == "aio_buf" || name == "msg_control";
}

// The pointer through which an lvalue is reached, or null.
const Expr *accessedPointer(const Expr *expression) {
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(expression))
    return subscript->getBase();
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  return unary && unary->getOpcode() == UO_Deref ? unary->getSubExpr() : nullptr;
}

// Whether a loaded value goes straight to another place, or to the spare variable of a swap.
bool isOnlyMoved(const Stmt *load, const Position &position) {
  const Stmt *parent = position.parent(load, false);
  const auto *copy = dyn_cast_or_null<BinaryOperator>(parent);
  if (copy && copy->getOpcode() == BO_Assign && accessedPointer(copy->getLHS()->IgnoreParens()))
    return true;
  StringRef target = identifierOf(assignee(parent, load));
  return target == "t" || hasFragment(target, {"tmp", "temp", "swap"});
}

void pinAccessed(PinSet &pins, const Origin &origin, QualType type, SourceLocation location) {
  Layouts &layouts = pins.layouts;
  // The first of a wider type is pinned by its cast.
  if (origin.kind != Origin::Object || origin.has(Origin::Stored) ||
      (!isByte(type) && !origin.has(Origin::Displaced)))
    return;
  uint64_t bits = origin.has(Origin::Displaced) ? AllBits : BitsPerByte;
  if (layouts.holdsPointers(type))
    bits = endOfRun(layouts, origin.type, 0, type);
  pins.keepStart(origin.type, bits,
                 {isByte(type) ? "used byte by byte" : "used as an array of " + nameOf(type),
                  origin.has(Origin::Passed) ? origin.location : location});
}

} // namespace

// `(&v->x)[i]` reaches the fields of the same type that follow x.
void ByteRules::pinNeighbours(const FieldDecl *field, std::optional<int64_t> steps,
                              SourceLocation location) {
  const RecordDecl *owner = owningRecord(field);
  Cause cause{"walked as an array of fields", location};
  if (steps && *steps < 0)
    return pins.keepThrough(field, cause);
  uint64_t begin = layouts.offsetBits(field);
  uint64_t ownBits = layouts.sizeBits(field->getType());
  uint64_t end = begin + ownBits;
  for (const Part &part : layouts.parts(owner))
    if (part.offsetBits == end &&
        layouts.context.hasSameUnqualifiedType(layouts.context.getBaseElementType(part.type),
                                               field->getType()))
      end = part.endBits();
  if (field->getType()->isScalarType())
    end = std::max(end, endOfRun(layouts, typeOf(owner), begin, field->getType()));
  if (steps && *steps > 1)
    end = begin + (*steps + 1) * ownBits;
  pins.keepSpan(owner, begin, end, cause);
}

void ByteRules::visitStep(const Expr *base, const Expr *distance, bool isBackward,
                          SourceLocation location) {
  QualType element = base->getType()->getPointeeType();
  if (element.isNull() || element->isFunctionType())
    return;
  std::optional<int64_t> steps = constantValue(layouts.context, distance);
  if (steps == 0)
    return;
  bool isLiteral =
      steps && !anyWithin(distance, [](const Stmt *inner) {
        return isa<UnaryExprOrTypeTraitExpr, MemberExpr>(inner) || !offsetofPath(inner).empty();
      });
  if (steps && isBackward)
    steps = -*steps;
  uint64_t elementBits = std::max(layouts.sizeBits(element), BitsPerByte);
  forOrigins(evaluatePointer(layouts, base), [=](const Origin &origin) {
    if (origin.has(Origin::Stored | Origin::Displaced))
      return;
    Cause cause{"reached at a fixed distance in bytes", location};
    if (origin.kind == Origin::Object && isLiteral && !element->isRecordType() && *steps > 0 &&
        !origin.has(Origin::Passed) && *steps * elementBits < layouts.sizeBits(origin.type))
      pins.keepStart(origin.type, (*steps + 1) * elementBits, cause);
    if (origin.kind != Origin::Member)
      return;
    uint64_t begin = layouts.offsetBits(origin.field);
    if (layouts.context.hasSameUnqualifiedType(origin.type, element))
      pinNeighbours(origin.field, steps, location);
    else if (!isLiteral || origin.has(Origin::Passed))
      return;
    else if (*steps < 0 && -*steps * elementBits <= begin)
      pins.keepThrough(origin.field, cause);
    else if (*steps > 0 && *steps * elementBits > layouts.sizeBits(origin.type))
      pins.keepSpan(owningRecord(origin.field), begin, begin + (*steps + 1) * elementBits, cause);
  });
}

// A load or a store of one scalar through a pointer that may point into a struct.
void ByteRules::visitAccess(const Expr *lvalue, const Position &position) {
  const Stmt *child = lvalue;
  const Stmt *parent = position.parent(child, false);
  const auto *load = dyn_cast_or_null<CastExpr>(parent);
  const auto *store = dyn_cast_or_null<BinaryOperator>(parent);
  bool isAccess = store ? store->isAssignmentOp() && store->getLHS() == child
                        : load && load->getCastKind() == CK_LValueToRValue;
  if (!isAccess)
    return;
  QualType type = lvalue->getType();
  SourceLocation location = lvalue->getExprLoc();
  Pointer pointer = evaluateAddress(layouts, lvalue);
  // Loops that clear, copy or swap whole objects give the bytes no meaning.
  if (store && store->getOpcode() == BO_Assign) {
    const Expr *value = store->getRHS()->IgnoreParenImpCasts();
    if (accessedPointer(value) && layouts.context.hasSameUnqualifiedType(value->getType(), type))
      return visitPair(pointer.change(Displace), evaluateAddress(layouts, value).change(Displace),
                       {}, "a loop", location);
    if (constantValue(layouts.context, value) == 0 ||
        (isa<DeclRefExpr>(value) && layouts.context.hasSameUnqualifiedType(value->getType(), type)))
      return;
  } else if (load && isOnlyMoved(load, position)) {
    return;
  }
  if (isByte(type))
    flow.markBuffers(pointer, {Origin::Inspected});
  forOrigins(std::move(pointer),
             [=](const Origin &origin) { pinAccessed(pins, origin, type, location); });
}

// Assembly that adds a number to an operand, as in `8(%0)` or `[%0, #8]`.
void ByteRules::visitAssembly(const AsmStmt *assembly) {
  std::string text = assembly->generateAsmString(layouts.context);
  bool hasOffset = StringRef(text).contains(", #");
  for (size_t at = text.find("($", 1); at != std::string::npos; at = text.find("($", at + 1))
    hasOffset |= llvm::isDigit(text[at - 1]);
  for (unsigned index = 0; hasOffset && index < assembly->getNumInputs(); index++)
    forOrigins(evaluatePointer(layouts, assembly->getInputExpr(index)), [=](const Origin &origin) {
      if (origin.kind == Origin::Object)
        pins.keepWhole(origin.type, {"assembly code uses its offsets", assembly->getAsmLoc()});
    });
}

void ByteRules::visitStatement(const Stmt *statement, const Position &position) {
  const auto *expression = dyn_cast<Expr>(statement);
  if (expression && accessedPointer(expression) && expression->getType()->isScalarType())
    visitAccess(expression, position);
  auto visitField = [&](const ValueDecl *field, const Expr *value) {
    if (isKernelBuffer(field))
      visitExposure(evaluatePointer(layouts, value), {}, identifierOf(field), value->getExprLoc());
  };
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(statement)) {
    visitStep(subscript->getBase(), subscript->getIdx(), false, subscript->getExprLoc());
  } else if (const auto *binary = dyn_cast<BinaryOperator>(statement)) {
    BinaryOperatorKind kind = binary->getOpcode();
    if (kind == BO_Assign)
      visitField(namedBy(binary->getLHS()), binary->getRHS());
    else if (binary->isAdditiveOp() && binary->getRHS()->getType()->isIntegerType())
      visitStep(binary->getLHS(), binary->getRHS(), kind == BO_Sub, binary->getExprLoc());
    else if (kind == BO_AddAssign)
      visitStep(binary->getLHS(), nullptr, false, binary->getExprLoc());
  } else if (const auto *unary = dyn_cast<UnaryOperator>(statement)) {
    if (unary->isIncrementOp())
      visitStep(unary->getSubExpr(), nullptr, false, unary->getExprLoc());
  } else if (const auto *list = dyn_cast<InitListExpr>(statement)) {
    forEachInitializedField(list, visitField);
  } else if (const auto *cast = dyn_cast<BuiltinBitCastExpr>(statement)) {
    for (QualType type : {cast->getType(), cast->getSubExpr()->getType()})
      pins.keepWhole(type, {"its bytes pass through a bit cast", cast->getExprLoc()});
  } else if (const auto *assembly = dyn_cast<AsmStmt>(statement)) {
    visitAssembly(assembly);
  }
}

} // namespace cachefrag::old_pins
