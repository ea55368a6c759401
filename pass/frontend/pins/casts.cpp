#include "frontend/pins/casts.h"

#include "frontend/pins/overlays.h"
#include "records/record_description.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// Lower addresses, and -1, are markers that nobody reads through.
constexpr int64_t LowestDeviceAddress = 0x10000;

const Decl *identityOf(QualType record) { return record->getAsRecordDecl()->getCanonicalDecl(); }

// `(struct header *)object - 1` looks at what lies before the object.
bool stepsBack(const Layouts &layouts, const Stmt *parent) {
  if (const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(parent))
    return constantValue(layouts.context, subscript->getIdx()).value_or(0) < 0;
  const auto *binary = dyn_cast_or_null<BinaryOperator>(parent);
  return binary && binary->getOpcode() == BO_Sub;
}

bool isDereference(const Stmt *statement) {
  const auto *unary = dyn_cast_or_null<UnaryOperator>(statement);
  return unary && unary->getOpcode() == UO_Deref;
}

} // namespace

CastRules::FirstUse CastRules::useOf(const Stmt *pointer, const Position &position) {
  const Stmt *child = pointer;
  const Stmt *parent = position.parent(child, true);
  if (isa_and_nonnull<ReturnStmt>(parent))
    return FirstUse::Returned;
  if (!isa_and_nonnull<MemberExpr, ArraySubscriptExpr>(parent) && !isDereference(parent))
    return FirstUse::Unknown;
  for (;;) {
    child = parent;
    parent = position.parent(child, false);
    const auto *cast = dyn_cast_or_null<CastExpr>(parent);
    if (cast && (cast->getCastKind() == CK_LValueToRValue || cast->getCastKind() == CK_NoOp))
      return FirstUse::Read;
    if (!cast && !isa_and_nonnull<MemberExpr, ArraySubscriptExpr>(parent))
      return FirstUse::Written;
  }
}

void CastRules::visitStatement(const Stmt *statement, const Position &position) {
  if (const auto *cast = dyn_cast<CastExpr>(statement))
    return visitCast(cast, position);
  const auto *reference = dyn_cast<DeclRefExpr>(statement);
  auto awaiting = reference ? awaitingUse.find(reference->getDecl()) : awaitingUse.end();
  if (awaiting == awaitingUse.end())
    return;
  FirstUse use = useOf(reference, position);
  FirstUse &first = casts[awaiting->second].use;
  if (first == FirstUse::Unknown || (first == FirstUse::Written && use == FirstUse::Returned))
    first = use;
}

void CastRules::visitCast(const CastExpr *cast, const Position &position) {
  const Expr *operand = cast->getSubExpr();
  CastKind kind = cast->getCastKind();
  bool isReference = kind == CK_LValueBitCast;
  if (!isReference && kind != CK_BitCast && kind != CK_IntegralToPointer)
    return;
  QualType target = isReference ? cast->getType() : cast->getType()->getPointeeType();
  SourceLocation location = cast->getExprLoc();
  const Stmt *child = cast;
  const Stmt *parent = position.parent(child, false);
  if (target.isNull() || target->isVoidType() || target->isFunctionType() || isByte(target) ||
      stepsBack(layouts, parent) || carvesAfterArray(cast))
    return;
  if (kind == CK_IntegralToPointer &&
      constantValue(layouts.context, operand).value_or(0) >= LowestDeviceAddress)
    pins.keepWhole(target, {"placed at a fixed address, as registers are", location});

  Cast entry{isReference ? evaluateAddress(layouts, operand) : evaluatePointer(layouts, operand),
             target, location, useOf(cast, position), isReference || isDereference(parent)};
  QualType from = isReference ? operand->getType() : operand->getType()->getPointeeType();
  if (!from.isNull() && !isByte(from) && from->isScalarType())
    entry.operand.origins.push_back({Origin::Scalars, 0, from});
  if (entry.operand.empty())
    return;
  if (const auto *member = dyn_cast_or_null<MemberExpr>(parent))
    entry.accessed = dyn_cast<FieldDecl>(member->getMemberDecl());
  child = cast;
  parent = position.parent(child, true);
  if (const ValueDecl *variable = assignee(parent, child))
    awaitingUse[variable] = casts.size();
  casts.push_back(std::move(entry));
}

// The other type's fields are unknown here, so all that it might share has to stay.
void CastRules::pinIncomplete(QualType complete, QualType incomplete, bool isForward,
                              SourceLocation location) {
  const RecordDecl *record = definitionOf(complete);
  const auto *cxxRecord = dyn_cast_or_null<CXXRecordDecl>(record);
  if (!record || record->field_empty() || (cxxRecord && cxxRecord->isDynamicClass()))
    return;
  Cause cause{"cast to or from " + nameOf(incomplete) + ", which this unit does not define",
              location};
  // A unit that casts back is the one that implements an opaque handle.
  bool isHandle =
      !isForward || conversions.contains({identityOf(incomplete), identityOf(complete)});
  if (isHandle || firstMemberRecord(layouts, record))
    pins.keepThrough(*record->field_begin(), cause);
  else
    pins.keepMembers(record, cause);
}

void CastRules::pinBetweenStructs(const Cast &cast, const Origin &origin) {
  QualType from = origin.type;
  if (identityOf(from) == identityOf(cast.target))
    return;
  if (!definitionOf(from) || !definitionOf(cast.target)) {
    if (!origin.has(Origin::Passed)) {
      bool isForward = definitionOf(from);
      pinIncomplete(isForward ? from : cast.target, isForward ? cast.target : from, isForward,
                    cast.location);
    }
    return;
  }
  bool hasCommonStart =
      keepCommonStart(pins, from, cast.target,
                      origin.has(Origin::Passed) ? ThroughVoid : "cast to or from", cast.location);
  if (origin.has(Origin::Passed) || layouts.embedsAt(from, 0, definitionOf(cast.target)) ||
      layouts.embedsAt(cast.target, 0, definitionOf(from)))
    return;
  // Plain numbers of one size are another view of the same bytes. Otherwise, structs with nothing
  // in common are a handle and its object, or memory that is reused, unless a field is read at
  // once.
  uint64_t bits = 0;
  bool isPlainData = !layouts.holdsPointers(from) && !layouts.holdsPointers(cast.target);
  uint64_t fromBits = layouts.sizeBits(from);
  uint64_t targetBits = layouts.sizeBits(cast.target);
  if (isPlainData && (!hasCommonStart || fromBits == targetBits))
    bits = std::min(fromBits, targetBits);
  else if (!hasCommonStart && cast.accessed && cast.use == FirstUse::Read)
    bits = layouts.offsetBits(cast.accessed) + layouts.sizeBits(cast.accessed->getType());
  pins.keepStart(from, bits, {"cast to " + nameOf(cast.target), cast.location});
  pins.keepStart(cast.target, bits, {"cast from " + nameOf(from), cast.location});
}

void CastRules::pinFromMember(const Cast &cast, const FieldDecl *field) {
  const RecordDecl *owner = owningRecord(field);
  uint64_t begin = layouts.offsetBits(field);
  uint64_t ownBits = layouts.sizeBits(field->getType());
  uint64_t targetBits = layouts.sizeBits(cast.target);
  // A member that is a struct has the rules for casts between structs.
  if (owner->isUnion() || layouts.elementRecord(field->getType()))
    return;
  if (begin == 0 && layouts.embedsAt(cast.target, 0, owner))
    return pins.keepFront(cast.target, 1, {"cast from its first member", cast.location});
  // A trailing array is storage of any size.
  if (targetBits <= ownBits || layouts.parts(owner).back().offsetBits <= begin)
    return;
  pins.keepSpan(owner, begin, begin + targetBits,
                {"several fields are cast to " + nameOf(cast.target), cast.location});
  pins.keepStart(cast.target, layouts.sizeBits(typeOf(owner)) - begin,
                 {"laid over fields of " + nameOf(typeOf(owner)), cast.location});
}

// An allocator also casts bytes to a struct, but then writes it or hands it out; a parser reads it.
void CastRules::pinFromBuffer(const Cast &cast, const Origin &origin) {
  bool isPlainData = !layouts.holdsPointers(cast.target);
  if (origin.kind == Origin::Outside && (isPlainData || !origin.has(Origin::Stored)))
    pins.keepWhole(cast.target,
                   {("laid over bytes that pass through " + origin.function).str(), cast.location});
  if (!isPlainData)
    return;
  if (origin.kind == Origin::Inspected)
    pins.keepWhole(cast.target, {"laid over bytes that are also used one by one", cast.location});
  if (origin.kind == Origin::Bytes &&
      (origin.has(Origin::Given) || cast.use == FirstUse::Read ||
       (origin.has(Origin::Foreign) && cast.use == FirstUse::Written)))
    pins.keepWhole(cast.target, {"cast from a byte buffer", cast.location});
}

void CastRules::pinStructCast(const Cast &cast) {
  SmallVector<Origin> origins = flow.originsOf(cast.operand);
  bool isFromObject = llvm::any_of(origins, [](const Origin &origin) {
    return !origin.has(Origin::Passed | Origin::Stored) &&
           (origin.kind == Origin::Object || origin.kind == Origin::Elsewhere);
  });
  bool isStruct = cast.target->isRecordType();
  for (const Origin &origin : origins) {
    if (origin.kind == Origin::Object) {
      if (isStruct && !origin.has(Origin::Stored | Origin::Displaced))
        pinBetweenStructs(cast, origin);
    } else if (origin.kind == Origin::Member) {
      if (!origin.has(Origin::Passed | Origin::Displaced))
        pinFromMember(cast, origin.field);
    } else if (origin.kind == Origin::Scalars && !isFromObject) {
      uint64_t scalarBits = layouts.sizeBits(origin.type);
      uint64_t bits = endOfRun(layouts, cast.target, 0, origin.type);
      if (layouts.holdsPointers(origin.type) || origin.has(Origin::Passed))
        bits = std::min(bits, scalarBits);
      else if (!layouts.holdsPointers(cast.target) &&
               (cast.use == FirstUse::Read || origin.type.isConstQualified() ||
                scalarBits == layouts.sizeBits(cast.target)))
        bits = AllBits;
      pins.keepStart(cast.target, bits,
                     {"cast from a pointer to " + nameOf(origin.type), cast.location});
    } else if (origin.kind == Origin::Outside || !isFromObject) {
      pinFromBuffer(cast, origin);
    }
  }
}

void CastRules::pinScalarCast(const Cast &cast) {
  uint64_t targetBits = layouts.sizeBits(cast.target);
  for (const Origin &origin : flow.originsOf(cast.operand)) {
    if (origin.has(Origin::Stored | Origin::Displaced))
      continue;
    if (origin.kind == Origin::Member && !origin.has(Origin::Passed))
      pinFromMember(cast, origin.field);
    if (origin.kind != Origin::Object)
      continue;
    uint64_t bits = endOfRun(layouts, origin.type, 0, cast.target);
    // A free list keeps its link in a dead object, whatever field lies there.
    if (layouts.holdsPointers(cast.target))
      bits = std::min(bits, targetBits);
    else
      bits = cast.isDereferenced ? targetBits : std::max(bits, targetBits);
    pins.keepStart(origin.type, bits,
                   {"cast to a pointer to " + nameOf(cast.target), cast.location});
  }
}

void CastRules::finish() {
  for (const Cast &cast : casts)
    for (const Origin &origin : cast.operand.origins)
      if (origin.kind == Origin::Object && cast.target->isRecordType())
        conversions.insert({identityOf(origin.type), identityOf(cast.target)});
  for (const Cast &cast : casts)
    if (layouts.context.getBaseElementType(cast.target)->isRecordType())
      pinStructCast(cast);
    else
      pinScalarCast(cast);
}

} // namespace cachefrag::old_pins
