#include "pins/flows/places.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// A pointer to a struct that shares a union with other members may be read as any of them.
bool isUntypedInUnion(const ASTContext &context, const ValueDecl *declaration) {
  const auto *field = dyn_cast<FieldDecl>(declaration);
  return field && field->getParent()->isUnion() && field->getType()->isPointerType() &&
         carrierOf(context, field->getType()).kind == Carrier::ToStruct;
}

// A `long long` is a value to be formatted or stored, as a size in a report on memory is.
bool mayBeLength(const ValueDecl *number) {
  QualType type = plainType(number->getType());
  return carrierOf(number->getASTContext(), type).kind == Carrier::Number &&
         !type->isSpecificBuiltinType(BuiltinType::LongLong) &&
         !type->isSpecificBuiltinType(BuiltinType::ULongLong);
}

unsigned fieldCount(const RecordDecl *record) {
  return std::distance(record->field_begin(), record->field_end());
}

// The first and last of the neighbouring fields that have this one's type, or are arrays of it.
std::pair<const FieldDecl *, const FieldDecl *> runAround(const FieldDecl *field) {
  const ASTContext &context = field->getASTContext();
  auto isAlike = [&](const FieldDecl *other) {
    return !other->isBitField() &&
           plainType(context.getBaseElementType(other->getType())) == plainType(field->getType());
  };
  const FieldDecl *first = nullptr;
  const FieldDecl *last = nullptr;
  for (const FieldDecl *other : field->getParent()->fields())
    if (other == field || (isAlike(other) && !field->getParent()->isUnion())) {
      first = first ? first : other;
      last = other;
    } else if (other->getFieldIndex() < field->getFieldIndex()) {
      first = nullptr;
    } else {
      break;
    }
  return {first, last};
}

} // namespace

void Places::startFunction(const FunctionDecl *function) {
  integerParameters.clear();
  for (const ParmVarDecl *parameter : function ? function->parameters() : ArrayRef<ParmVarDecl *>())
    if (Carrier::Kind kind = carrierOf(context, parameter->getType()).kind; mayBeLength(parameter))
      integerParameters.push_back({nodes.of(parameter), true});
    else if ((kind == Carrier::ToBytes || kind == Carrier::Container ||
              (kind == Carrier::ToVoid &&
               parameter->getType()->getPointeeType().isConstQualified())) &&
             function->isExternallyVisible())
      nodes.use({{nodes.of(parameter)}}, {CF_BYTES_ARGUMENT});
}

void Places::leaveLoop(const Stmt *statement, const Value &condition) {
  if (!isInLoop(statement))
    return;
  OpenLoop open = std::move(loops.back());
  loops.pop_back();
  if (open.moved.empty())
    return;
  Value length = condition;
  nodes.use(length, {CF_BYTES_COUNTED});
  addSources(length, integerParameters);
  nodes.use(open.moved, {CF_BYTES_MOVED, "a loop", nodes.single(length),
                         open.loop.constantBound * sizeBytes(context, open.element)});
  for (Source other : llvm::drop_begin(open.moved))
    nodes.copyContent({open.moved.front()}, {other});
}

// Any struct whose fields are used may be given to unseen code in another unit, by name alone.
void Places::describe(const FieldDecl *field) {
  FactWriter &facts = nodes.facts;
  const RecordDecl *owner = owningRecord(field);
  if (!described.insert(field).second || !isDescribable(owner))
    return;
  if (isInSystemHeader(owner)) {
    if (described.insert(owner).second)
      facts.pinAll(CF_PIN_PREFIX, owner, "defined in a system header", owner->getLocation());
    return;
  }
  facts.type(owner);
  if (field->getParent()->isUnion()) {
    facts.at(field->getLocation());
    facts.add(CF_FACT_UNION, {facts.type(field->getParent()), field->getFieldIndex()});
  }
}

Place Places::of(const ValueDecl *declaration, const MemberExpr *member) {
  if (const auto *field = dyn_cast<FieldDecl>(declaration))
    describe(field);
  if (declaration->getType()->isReferenceType())
    return Place::at({{nodes.of(declaration)}});
  return {declaration, member, {}, {}};
}

void Places::access(const Place &place, QualType type, cf_use_of_bytes kind) {
  uint64_t bytes = sizeBytes(context, type);
  if (place.pointer.empty() || bytes == 0 || plainType(type)->isRecordType())
    return;
  if (!loops.empty() && loops.back().loop.onlyMoves && type->isIntegerType()) {
    addSources(loops.back().moved, place.array.empty() ? place.pointer : place.array);
    loops.back().element = type;
    return;
  }
  bool isPointer = plainType(type)->isPointerType();
  unsigned flags = type->isFloatingType() ? CF_BYTES_FLOATING : 0;
  BytesUse use{kind, {}, 0, bytes, flags, nodes.facts.typeHash(type)};
  if (isPointer) {
    use.flags = CF_BYTES_POINTER;
    if (kind == CF_BYTES_READ && plainType(type)->isVoidPointerType() &&
        conversions.renews(nullptr))
      use.flags |= CF_BYTES_RENEWED;
  } else if (!loops.empty()) {
    Value length = integerParameters;
    for (const OpenLoop &open : loops)
      for (const ValueDecl *bound : open.loop.bounds)
        if (mayBeLength(bound))
          addSources(length, {{nodes.of(bound), true}});
    use.length = nodes.single(length);
    use.loopBound = loops.back().loop.constantBound * bytes;
  }
  nodes.use(place.pointer, use);
}

// A library reads and writes what its structs point to, as with an iovec. A `void *` with no
// length beside it is the user's own data.
void Places::useInSystemStruct(const ValueDecl *declaration, const Value &value) {
  const auto *field = dyn_cast<FieldDecl>(declaration);
  if (!field || !field->getType()->isPointerType() || field->getParent()->isUnion() ||
      !carrierOf(context, field->getType()).isUntyped() || !isInSystemHeader(field) ||
      isInStandardLibrary(field))
    return;
  for (const FieldDecl *other : field->getParent()->fields())
    if (other->getType()->isIntegerType() &&
        std::abs(int(other->getFieldIndex()) - int(field->getFieldIndex())) == 1)
      nodes.use(value, {field->getName() == "iov_base" ? CF_BYTES_EXTERNAL : CF_BYTES_UNSEEN,
                        field->getName()});
}

Value Places::load(const Place &place, QualType type) {
  Carrier carrier = carrierOf(context, type);
  if (!place.named) {
    if (carrier.kind == Carrier::Container)
      return place.pointer;
    access(place, type, CF_BYTES_READ);
    return carrier && carrier.kind != Carrier::ToStruct && !isByte(type)
               ? nodes.derive(place.pointer, CF_FLOW_LOAD)
               : Value();
  }
  if (!carrier)
    return {};
  Value value{{nodes.of(place.named)}};
  if (isUntypedInUnion(context, place.named))
    return conversions.convert({value, context.VoidPtrTy}, type);
  if (carrier.isUntyped() && isa<FieldDecl>(place.named) && isInSystemHeader(place.named)) {
    value = nodes.derive(value, CF_FLOW_SAME);
    useInSystemStruct(place.named, value);
  }
  return value;
}

void Places::initialize(const ValueDecl *declaration, const Value &value) {
  QualType type = declaration->getType();
  if (const auto *field = dyn_cast<FieldDecl>(declaration))
    describe(field);
  if (!carrierOf(context, type))
    return;
  useInSystemStruct(declaration, value);
  nodes.flow(isUntypedInUnion(context, declaration) ? conversions.erase({value, type}) : value,
             nodes.of(declaration));
}

void Places::store(const Place &place, QualType type, const Value &value) {
  if (place.named)
    return initialize(place.named, value);
  access(place, type, CF_BYTES_WRITTEN);
  Carrier carrier = carrierOf(context, type);
  if (carrier && carrier.kind != Carrier::ToStruct && !isByte(type) && !value.empty())
    nodes.flow(value, nodes.single(place.pointer), CF_FLOW_STORE);
}

// `&p->a.b` is also the address of `a`, where `b` comes first in it.
void Places::addMemberAddresses(const MemberExpr *member, bool isPlain, uint64_t passedBytes,
                                Value &value) {
  Node node = 0;
  uint64_t flags = passedBytes == VariableBytes ? CF_ADDRESS_WITH_VARIABLE : 0;
  passedBytes = flags ? 0 : passedBytes;
  for (bool isInnermost = true; member; isInnermost = false) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (!field || field->isBitField() || !isDescribable(owningRecord(field)))
      break;
    auto [first, last] = runAround(field);
    // A walk from `&m->row.x` is taken to leave `row` only in a struct of rows, as a matrix is.
    if (!isInnermost &&
        (field->getFieldIndex() || last->getFieldIndex() + 1 != fieldCount(field->getParent())))
      first = last = field;
    uint64_t offset = offsetBits(field) / BitsPerByte;
    uint64_t bytes = sizeBytes(context, field->getType());
    bool mayMatter =
        first != last || passedBytes > bytes || (!isPlain && (isInnermost || offset == 0));
    bool isFlexible = field->getType()->isIncompleteArrayType();
    if (((mayMatter && bytes) || isFlexible) && !field->isAnonymousStructOrUnion() &&
        !isInSystemHeader(field) && !owningRecord(field)->isUnion()) {
      node = node ? node : nodes.fresh();
      nodes.add(CF_FACT_MEMBER_ADDRESS, node, owningRecord(field),
                {offset, bytes, offsetBits(first) / BitsPerByte,
                 offsetBits(last) / BitsPerByte + sizeBytes(context, last->getType()), passedBytes,
                 flags});
    }
    if (member->isArrow() || context.getFieldOffset(field) != 0)
      break;
    member = dyn_cast<MemberExpr>(member->getBase()->IgnoreParens());
  }
  if (node) {
    nodes.flow(value, node);
    value = {{node}};
  }
}

Value Places::address(const Place &place, QualType type, bool isPlain, uint64_t passedBytes) {
  if (!place.named)
    return place.pointer;
  Carrier carrier = carrierOf(context, type);
  Value value;
  // The node of an array or a container stands for its address already.
  if (carrier.kind == Carrier::Container ||
      (type->isArrayType() && carrier.kind != Carrier::ToStruct))
    value = {{nodes.of(place.named)}};
  else if (carrier && carrier.kind != Carrier::ToStruct && !isByte(type))
    value = nodes.derive({{nodes.of(place.named)}}, CF_FLOW_POINT);
  const auto *field = dyn_cast<FieldDecl>(place.named);
  bool isBuffer = field && type->isArrayType() && carrier.kind == Carrier::ToBytes;
  if (isBuffer && !isInSystemHeader(field)) {
    nodes.add(CF_FACT_ADDRESS, nodes.of(field), owningRecord(field), {CF_ADDRESS_HOLDER});
  } else if (isBuffer && !isInStandardLibrary(field)) { // the library fills it, as with CMSG_DATA
    value = nodes.derive(value, CF_FLOW_SAME);
    nodes.use(value, {CF_BYTES_UNSEEN, field->getName()});
  }
  addMemberAddresses(place.member, isPlain, passedBytes, value);
  return value;
}

} // namespace cachefrag::pins
