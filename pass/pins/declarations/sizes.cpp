#include "pins/declarations/sizes.h"

#include "pins/facts/code.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// More room than this, and than two objects need, is a block that is cut up by their size.
constexpr uint64_t MaxSingleRoomBytes = 1024;
// A mapping is no smaller, however little it holds.
constexpr uint64_t PageBytes = 4096;
// No processor has a wider atomic instruction.
constexpr uint64_t MaxAtomicBytes = 16;

// Whether a size or a template's argument is in it, or in the named constants that it uses.
bool mayFollowLayout(const Expr *number, llvm::SmallPtrSetImpl<const Expr *> &seen) {
  bool mayFollow = false;
  if (!seen.insert(number).second)
    return false;
  forEachWithin(number, [&](const Stmt *part) {
    mayFollow |=
        isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr, SubstNonTypeTemplateParmExpr, CallExpr>(part);
    const auto *name = dyn_cast<DeclRefExpr>(part);
    if (const auto *enumerator = name ? dyn_cast<EnumConstantDecl>(name->getDecl()) : nullptr)
      mayFollow |= mayFollowLayout(enumerator->getInitExpr(), seen);
    else if (const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr)
      mayFollow |= mayFollowLayout(variable->getAnyInitializer(), seen);
    return !mayFollow;
  });
  return mayFollow;
}

bool mayFollowLayout(const Expr *number) {
  llvm::SmallPtrSet<const Expr *, 4> seen;
  return mayFollowLayout(number, seen);
}

bool isAllocation(const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  return callee && (callee->hasAttr<RestrictAttr>() || callee->hasAttr<AllocSizeAttr>() ||
                    identifierOf(callee).contains_insensitive("alloc"));
}

// The bytes of `malloc(64)`. Where the count varies, as in `calloc(count, 16)`, those of an
// element, if they are the struct's. Else 0.
uint64_t allocatedRoom(const ASTContext &context, const CallExpr *call, uint64_t structBytes) {
  if (!isAllocation(call))
    return 0;
  SmallVector<const Expr *> factors;
  llvm::copy_if(call->arguments(), std::back_inserter(factors),
                [](const Expr *argument) { return argument->getType()->isIntegerType(); });
  uint64_t bytes = !factors.empty();
  while (!factors.empty()) {
    const Expr *factor = factors.pop_back_val()->IgnoreParenCasts();
    const auto *product = dyn_cast<BinaryOperator>(factor);
    if (mayFollowLayout(factor))
      return 0;
    if (product && product->getOpcode() == BO_Mul)
      factors.append({product->getLHS(), product->getRHS()});
    else
      bytes *= constantValue(context, factor).value_or(1);
  }
  bool isConstant = llvm::all_of(call->arguments(), [&](const Expr *argument) {
    return !argument->getType()->isIntegerType() || constantValue(context, argument);
  });
  return isConstant || bytes == structBytes ? bytes : 0;
}

// The bytes of a variable or a field such as `char storage[64]`. Else 0.
uint64_t declaredRoom(const ASTContext &context, const Expr *memory) {
  if (const auto *address = dyn_cast<UnaryOperator>(memory);
      address && address->getOpcode() == UO_AddrOf)
    memory = address->getSubExpr()->IgnoreParens();
  const auto *member = dyn_cast<MemberExpr>(memory);
  const auto *name = dyn_cast<DeclRefExpr>(memory);
  const auto *array = dyn_cast_or_null<DeclaratorDecl>(member ? member->getMemberDecl()
                                                       : name ? name->getDecl()
                                                              : nullptr);
  if (!array || !array->getTypeSourceInfo() || !memory->getType()->isConstantArrayType() ||
      context.getBaseElementType(memory->getType())->isRecordType())
    return 0;
  auto written = array->getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
  return written && !mayFollowLayout(written.getSizeExpr()) ? sizeBytes(context, memory->getType())
                                                            : 0;
}

// `malloc(2 * sizeof(long))` holds only the first fields. The size is taken to be the product of
// the `size_t` arguments, which is sure only for the C library's functions.
void pinShortBlock(FactWriter &facts, const RecordDecl *record, const CallExpr *call) {
  const ASTContext &context = facts.context;
  std::optional<uint64_t> bytes;
  bool namesLayout = false;
  for (const Expr *argument : call->arguments()) {
    if (context.hasSameUnqualifiedType(argument->getType(), context.getSizeType()))
      bytes = bytes.value_or(1) * constantValue(context, argument).value_or(0);
    namesLayout |= mentions(argument, [&](const Stmt *part) {
      return isa<OffsetOfExpr>(part) || measuredRecord(context, part) == record;
    });
  }
  // A 1 counts objects.
  if (namesLayout || bytes == 1 || bytes.value_or(0) >= sizeBytes(context, typeOf(record)))
    return;
  const FieldDecl *last = nullptr;
  for (const FieldDecl *field : record->fields())
    last = offsetBits(field) < bytes.value_or(0) * BitsPerByte ? field : last;
  if (last)
    facts.pin(CF_PIN_PREFIX, nullptr, last, "it lies in a block that is shorter than itself",
              call->getExprLoc(), call->getBuiltinCallee() ? 0 : CF_DECLARED_DOUBT);
}

void pinFixedRoom(FactWriter &facts, QualType type, const Expr *memory) {
  const RecordDecl *record = definitionOf(type);
  if (!record || isInSystemHeader(record))
    return;
  memory = memory->IgnoreParenCasts();
  uint64_t bytes = sizeBytes(facts.context, type);
  const auto *call = dyn_cast<CallExpr>(memory);
  if (call && isAllocation(call))
    pinShortBlock(facts, record, call);
  uint64_t room =
      call ? allocatedRoom(facts.context, call, bytes) : declaredRoom(facts.context, memory);
  uint64_t limit = MaxSingleRoomBytes;
  if (call && identifierOf(call->getDirectCallee()) == "mmap" && call->getNumArgs() > 1 &&
      !mayFollowLayout(call->getArg(1))) {
    room = constantValue(facts.context, call->getArg(1)).value_or(0);
    limit = PageBytes;
  }
  if (room >= bytes && room <= std::max(2 * bytes, limit))
    facts.pinAll(CF_PIN_SIZE, record, "it lies in memory whose size is written as a number",
                 memory->getExprLoc());
}

// The struct of `header + 1`, or of `(char *)header + sizeof *header`.
const RecordDecl *skippedHeader(const ASTContext &context, const Expr *address) {
  const auto *sum = dyn_cast<BinaryOperator>(address->IgnoreParenCasts());
  if (!sum || sum->getOpcode() != BO_Add || !sum->getType()->isPointerType())
    return nullptr;
  if (const RecordDecl *record = definitionOf(sum->getType()->getPointeeType()))
    return constantValue(context, sum->getRHS()) == 1 ? record : nullptr;
  return measuredRecord(context, sum->getRHS()->IgnoreParenCasts());
}

// What follows a header is aligned only thanks to the header's size. Memory that is returned as
// `void *` may be used for any type.
void pinHeader(FactWriter &facts, const Expr *address, bool isReturned) {
  const ASTContext &context = facts.context;
  QualType payload = address->getType()->getPointeeType();
  const RecordDecl *header = payload.isNull() ? nullptr : skippedHeader(context, address);
  if (!header || isInSystemHeader(header) ||
      (payload->isVoidType() ? !isReturned : !sizeBytes(context, payload)))
    return;
  uint64_t alignBits =
      payload->isVoidType() ? context.getTargetInfo().getNewAlign() : context.getTypeAlign(payload);
  if (alignBits > context.getTypeAlign(typeOf(header)) &&
      context.getTypeSize(typeOf(header)) % alignBits == 0)
    facts.pinAll(CF_PIN_SIZE, header, "its size aligns what follows it", address->getExprLoc());
}

// The struct that an atomic operation works on, if the statement is one.
const RecordDecl *atomicValue(const Stmt *statement) {
  if (const auto *operation = dyn_cast<AtomicExpr>(statement))
    return definitionOf(operation->getPtr()->getType()->getPointeeType());
  if (const auto *cast = dyn_cast<CastExpr>(statement);
      cast &&
      (cast->getCastKind() == CK_AtomicToNonAtomic || cast->getCastKind() == CK_NonAtomicToAtomic))
    return definitionOf(cast->getType());
  const auto *use = dyn_cast<Expr>(statement);
  const auto *holder = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      isa<DeclRefExpr, MemberExpr, CXXConstructExpr>(statement) ? definitionOf(use->getType())
                                                                : nullptr);
  bool isAtomic = identifierOf(holder) == "atomic" || identifierOf(holder) == "atomic_ref";
  return isAtomic && isInStandardLibrary(holder)
             ? definitionOf(holder->getTemplateArgs()[0].getAsType())
             : nullptr;
}

// Another size may need a lock and a library, and new padding would make an exchange fail.
void pinAtomic(FactWriter &facts, const Stmt *statement) {
  const RecordDecl *record = atomicValue(statement);
  if (record && !isInSystemHeader(record) &&
      sizeBytes(facts.context, typeOf(record)) <= MaxAtomicBytes)
    facts.pinAll(CF_PIN_SIZE, record, "it is read or written as one atomic value",
                 statement->getBeginLoc());
}

} // namespace

void pinAssumedSizes(FactWriter &facts, const Stmt *statement) {
  pinAtomic(facts, statement);
  if (const auto *leaving = dyn_cast<ReturnStmt>(statement); leaving && leaving->getRetValue())
    pinHeader(facts, leaving->getRetValue(), /*isReturned=*/true);
  if (const auto *placed = dyn_cast<CXXNewExpr>(statement); placed && placed->getNumPlacementArgs())
    pinFixedRoom(facts, placed->getAllocatedType(), placed->getPlacementArg(0));
  if (const auto *cast = dyn_cast<CastExpr>(statement); cast && cast->getCastKind() == CK_BitCast) {
    pinFixedRoom(facts, cast->getType()->getPointeeType(), cast->getSubExpr());
    pinHeader(facts, cast, /*isReturned=*/false);
  }
}

} // namespace cachefrag::pins
