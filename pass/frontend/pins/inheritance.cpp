#include "frontend/pins/inheritance.h"

#include "frontend/pins/offsets.h"
#include "frontend/pins/overlays.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

bool isPrinted(const Stmt *value, const Position &position) {
  const auto *call = dyn_cast_or_null<CallExpr>(position.parent(value, true));
  return call && call->getDirectCallee() && call->getDirectCallee()->isVariadic() &&
         call->getDirectCallee()->hasAttr<FormatAttr>();
}

const RecordDecl *pointedAt(const Expr *pointer) {
  return definitionOf(pointer->getType()->getPointeeType());
}

bool namesABase(const FieldDecl *field) {
  return hasWord(identifierOf(field),
                 {"base", "super", "parent", "header", "hdr", "head", "obj", "object", "common"});
}

bool namesATag(const FieldDecl *field) {
  return hasWord(identifierOf(field), {"kind", "type", "tag", "magic", "vtable", "vtbl", "ops"});
}

} // namespace

void InheritanceRules::visitCall(const Call &call) {
  // An allocator that is called through a pointer may free as well, as realloc does.
  if (!call.frees() && !(call.allocates() && !call.callee))
    return;
  for (const Expr *argument : call.arguments)
    if (argument->getType()->isVoidPointerType())
      freed.insert({pointedAt(argument->IgnoreParenImpCasts()), argument->getExprLoc()});
}

// A function for one struct is stored among functions for another.
void InheritanceRules::pinFunctionCast(const CastExpr *cast) {
  const auto *from = cast->getSubExpr()->getType()->getPointeeType()->getAs<FunctionProtoType>();
  const auto *to = cast->getType()->getPointeeType()->getAs<FunctionProtoType>();
  if (!from || !to)
    return;
  for (auto [own, given] : llvm::zip(from->getParamTypes(), to->getParamTypes())) {
    const RecordDecl *record = definitionOf(own->getPointeeType());
    if (record && given->isVoidPointerType())
      recovered.insert({record, cast->getExprLoc()});
    else if (record && definitionOf(given->getPointeeType()))
      keepCommonStart(pins, own->getPointeeType(), given->getPointeeType(),
                      "a function's cast pairs it with", cast->getExprLoc());
  }
}

// A container_of that has a number in place of its offsetof.
void InheritanceRules::visitStepBack(const BinaryOperator *step, const Position &position) {
  const Expr *member = step->getLHS()->IgnoreParenCasts();
  if (!member->getType()->isPointerType() || pointedAt(step))
    return;
  int64_t bytes = constantValue(layouts.context, step->getRHS()).value_or(0);
  if (bytes <= 0 || measuresFields(step->getRHS()))
    return;
  if (pointedAt(member))
    steppedBackFrom.insert({pointedAt(member), step->getExprLoc()});
  const Stmt *child = step;
  const auto *cast = dyn_cast_or_null<CastExpr>(position.parent(child, false));
  if (const RecordDecl *container = cast ? pointedAt(cast) : nullptr) {
    Cause cause{"reached from a member by a fixed distance in bytes", step->getExprLoc()};
    pins.keepFront(typeOf(container), bytes * BitsPerByte, cause);
    for (const Part &part : layouts.parts(container))
      if (part.field && part.offsetBits == bytes * BitsPerByte)
        pins.keepThrough(part.field, cause);
  }
}

void InheritanceRules::visitStatement(const Stmt *statement, const Position &position) {
  if (const auto *unary = dyn_cast<UnaryOperator>(statement);
      unary && unary->getOpcode() == UO_AddrOf)
    for (const auto *member = dyn_cast<MemberExpr>(unary->getSubExpr()->IgnoreParens()); member;
         member = dyn_cast<MemberExpr>(member->getBase()->IgnoreParens()))
      addressedFields.insert(member->getMemberDecl());
  if (const auto *binary = dyn_cast<BinaryOperator>(statement);
      binary && binary->getOpcode() == BO_Sub)
    visitStepBack(binary, position);
  for (const FieldDecl *field : offsetofPath(statement))
    if (!isPrinted(statement, position))
      measuredFields.insert({field, statement->getBeginLoc()});
  const auto *cast = dyn_cast<CastExpr>(statement);
  if (!cast || cast->getCastKind() != CK_BitCast)
    return;
  const Expr *operand = cast->getSubExpr();
  if (cast->getType()->isFunctionPointerType() && operand->getType()->isFunctionPointerType()) {
    pinFunctionCast(cast);
  } else if (cast->getType()->isVoidPointerType() && pointedAt(operand)) {
    const Stmt *parent = position.parent(statement, true);
    std::optional<Call> call = parent ? Call::of(parent, layouts) : std::nullopt;
    if (!call || call->role == Call::Seen || call->role == Call::Unseen)
      erased.insert({pointedAt(operand), cast->getExprLoc()});
  } else if (operand->getType()->isVoidPointerType() && pointedAt(cast)) {
    std::optional<Call> call = Call::of(operand->IgnoreParenCasts(), layouts);
    if (!call || !call->allocates())
      recovered.insert({pointedAt(cast), cast->getExprLoc()});
  }
}

SourceLocation InheritanceRules::passage(const RecordDecl *record) const {
  return recovered.count(record) ? recovered.lookup(record) : erased.lookup(record);
}

void InheritanceRules::pinFirstMembers(const RecordDecl *record) {
  const FieldDecl *first =
      layouts.parts(record).empty() ? nullptr : layouts.parts(record).front().field;
  for (const RecordDecl *base = record; (base = firstMemberRecord(layouts, base));) {
    auto pin = [&](StringRef relation, SourceLocation location) {
      keepCommonStart(pins, typeOf(record), typeOf(base), relation, location);
    };
    bool meet = (erased.count(record) && recovered.count(base)) ||
                (recovered.count(record) && erased.count(base) && !layouts.isInSystemHeader(base));
    // The other half of the passage may be in another unit.
    SourceLocation location = passage(base).isValid() ? passage(base) : passage(record);
    if (meet || (location.isValid() && namesABase(first)))
      pin(ThroughVoid, location);
    else if (freed.count(base) && addressedFields.contains(first))
      pin("may be freed through its first member,", freed.lookup(base));
  }
}

SmallVector<InheritanceRules::Start *> InheritanceRules::startsOf(const RecordDecl *record) {
  SmallVector<Start *> path;
  Start *start = &starts.front();
  for (const Part &part : layouts.parts(record)) {
    if (identifierOf(part.field).empty())
      break;
    Start *&next = start->longer[{part.field->getName(), part.offsetBits, part.sizeBits}];
    start = next = next ? next : &starts.emplace_back();
    path.push_back(start);
  }
  return path;
}

void InheritanceRules::addStarts(const RecordDecl *record) {
  const std::vector<Part> &parts = layouts.parts(record);
  SmallVector<Start *> path = startsOf(record);
  for (Start *start : path)
    if (passage(record).isValid() && start->throughVoid.size() < 2)
      start->throughVoid.push_back(record);
  if (path.empty() || path.size() < parts.size())
    return;
  if (!path.back()->whole || recovered.count(record))
    path.back()->whole = record;
  if (path.size() > 2 && measuredFields.count(parts.back().field))
    path[path.size() - 2]->measured = parts.back().field;
}

// A struct that repeats all the fields of another extends it. Structs that start with the same tag
// are told apart by it. A short twin may exist only to give the size of objects that lack a tail.
void InheritanceRules::pinSharedStart(const RecordDecl *record, const Start &start,
                                      const FieldDecl *last) {
  bool isLonger = last != layouts.parts(record).back().field;
  if (isLonger && start.measured && start.measured->getParent() != record)
    pins.keepThrough(last, {"may be allocated by the size of " +
                                nameOf(typeOf(start.measured->getParent())) +
                                ", which has the same first fields",
                            measuredFields.lookup(start.measured)});
  bool isTagged = namesATag(*record->field_begin());
  // One ordinary field in common is often chance, so it takes both halves of the passage.
  size_t neededHalves = isTagged || last->getFieldIndex() > 0 ? 1 : 2;
  if (isLonger && start.whole &&
      recovered.count(start.whole) + erased.count(record) >= neededHalves) {
    keepCommonStart(pins, typeOf(record), typeOf(start.whole), ThroughVoid,
                    passage(recovered.count(start.whole) ? start.whole : record));
  } else if (isTagged && start.throughVoid.size() == 2 && passage(record).isValid()) {
    const RecordDecl *other = start.throughVoid[start.throughVoid.front() == record];
    pins.keepThrough(
        last, {"passes through void *, and starts with the same tag as " + nameOf(typeOf(other)),
               passage(record)});
  }
}

void InheritanceRules::finish(ArrayRef<const RecordDecl *> records) {
  for (const RecordDecl *record : records) {
    pinFirstMembers(record);
    for (const Part &part : layouts.parts(record))
      if (part.field && part.offsetBits && steppedBackFrom.count(definitionOf(part.type)))
        pins.keepThrough(part.field, {"what lies before " + nameOf(part.type) +
                                          " is reached by a fixed distance in bytes",
                                      steppedBackFrom.lookup(definitionOf(part.type))});
  }
  if (erased.empty() && recovered.empty() && measuredFields.empty())
    return;
  for (const RecordDecl *record : records)
    addStarts(record);
  for (const RecordDecl *record : records)
    for (auto [start, part] : llvm::zip(startsOf(record), layouts.parts(record)))
      pinSharedStart(record, *start, part.field);
}

} // namespace cachefrag::old_pins
