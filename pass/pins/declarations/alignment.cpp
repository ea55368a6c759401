#include "pins/declarations/alignment.h"

#include "pins/facts/code.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Enough for an intrinsic inside two helpers.
constexpr unsigned MaxCallDepth = 3;

// What a use through the pointer needs, or 0. Processors forgive a plain number its alignment.
uint64_t neededAlignBits(const ASTContext &context, const Expr *pointer) {
  QualType pointee = pointer->getType()->getPointeeType();
  return !pointee.isNull() && (pointee->isVectorType() || definitionOf(pointee))
             ? context.getTypeAlign(pointee)
             : 0;
}

// The array of `array + i` and `&array[i]`; any other address as it is.
const Expr *withoutSteps(const Expr *address) {
  for (;;) {
    address = address->IgnoreParenCasts();
    const auto *sum = dyn_cast<BinaryOperator>(address);
    const auto *unary = dyn_cast<UnaryOperator>(address);
    if (sum && sum->isAdditiveOp())
      address = sum->getLHS();
    else if (const auto *element = dyn_cast<ArraySubscriptExpr>(
                 unary && unary->getOpcode() == UO_AddrOf ? unary->getSubExpr()->IgnoreParens()
                                                          : address);
             element && (unary || element->getType()->isArrayType()))
      address = element->getBase();
    else
      return address;
  }
}

void pinAlignedByChance(FactWriter &facts, const Expr *address, uint64_t alignBits) {
  const ASTContext &context = facts.context;
  const Expr *base = nullptr;
  auto fields = addressedFields(withoutSteps(address), base);
  uint64_t bits = 0;
  for (const FieldDecl *field : fields)
    bits += context.getFieldOffset(field);
  if (!alignBits || bits % alignBits)
    return;
  for (const FieldDecl *field : llvm::reverse(fields)) {
    uint64_t ownBits =
        std::max<uint64_t>(field->getMaxAlignment(), context.getTypeAlign(field->getType()));
    if (ownBits >= alignBits)
      return;
    if (!field->getParent()->isUnion())
      facts.pin(CF_PIN_BARRIER, field, field,
                "a field is used as a type that only its offset aligns", address->getExprLoc());
    else if (context.getTypeAlign(typeOf(field->getParent())) >= alignBits)
      return;
  }
}

// What the callee needs of an argument, as `_mm_load_ps(row)` does with `*(const __m128 *)row`.
uint64_t neededByCallee(const ASTContext &context, const CallExpr *call, unsigned index,
                        unsigned depth) {
  const FunctionDecl *callee = call->getDirectCallee();
  QualType pointee = call->getArg(index)->getType()->getPointeeType();
  if (pointee.isNull() || !(pointee->isFloatingType() || pointee->isVectorType()) ||
      depth == MaxCallDepth || !callee || isa<CXXOperatorCallExpr>(call) || !isAnalysed(callee) ||
      !callee->hasBody(callee) || index >= callee->getNumParams())
    return 0;
  auto isParameter = [&](const Expr *address) {
    const auto *name = dyn_cast<DeclRefExpr>(withoutSteps(address));
    return name && name->getDecl() == callee->getParamDecl(index);
  };
  uint64_t bits = 0;
  forEachWithin(callee->getBody(), [&](const Stmt *part) {
    const auto *access = dyn_cast<UnaryOperator>(part);
    if (access && access->getOpcode() == UO_Deref && isParameter(access->getSubExpr()))
      bits = std::max(bits, neededAlignBits(context, access->getSubExpr()));
    if (const auto *inner = dyn_cast<CallExpr>(part))
      for (unsigned position = 0; position < inner->getNumArgs(); position++)
        if (isParameter(inner->getArg(position)))
          bits = std::max(bits, neededByCallee(context, inner, position, depth + 1));
    return true;
  });
  return bits;
}

void pinArguments(FactWriter &facts, const CallExpr *call) {
  for (unsigned index = 0; index < call->getNumArgs(); index++)
    if (const Expr *base = nullptr;
        !addressedFields(withoutSteps(call->getArg(index)), base).empty())
      pinAlignedByChance(facts, call->getArg(index), neededByCallee(facts.context, call, index, 0));
}

} // namespace

void pinAssumedAlignment(FactWriter &facts, const Stmt *statement) {
  if (const auto *call = dyn_cast<CallExpr>(statement))
    return pinArguments(facts, call);
  if (const auto *atomic = dyn_cast<AtomicExpr>(statement))
    return pinAlignedByChance(facts, atomic->getPtr(),
                              sizeBytes(facts.context, atomic->getValueType()) * BitsPerByte);
  if (const auto *placed = dyn_cast<CXXNewExpr>(statement);
      placed && placed->getNumPlacementArgs() && placed->getOperatorNew() &&
      placed->getOperatorNew()->isReservedGlobalPlacementOperator())
    return pinAlignedByChance(facts, placed->getPlacementArg(0),
                              neededAlignBits(facts.context, placed));
  // A pointer to a vector may be for a function that needs no alignment, unless it is used here.
  const auto *access = dyn_cast<UnaryOperator>(statement);
  const auto *cast = dyn_cast<CastExpr>(
      access && access->getOpcode() == UO_Deref ? access->getSubExpr()->IgnoreParens() : statement);
  if (cast && cast->getCastKind() == CK_BitCast && cast->getType()->isPointerType() &&
      cast->getType()->getPointeeType()->isVectorType() == (access != nullptr))
    pinAlignedByChance(facts, cast->getSubExpr(), neededAlignBits(facts.context, cast));
}

} // namespace cachefrag::pins
