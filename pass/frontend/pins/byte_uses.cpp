// The rules for calls. Those for pointer arithmetic and single bytes are in byte_walks.cpp.
#include "frontend/pins/byte_uses.h"

#include "frontend/pins/offsets.h"
#include "frontend/pins/overlays.h"
#include "records/record_description.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

bool isDirect(const Origin &origin) {
  return !origin.has(Origin::Passed | Origin::Stored | Origin::Displaced);
}

// Through a wrapper, the line that matters is the one that names the struct.
SourceLocation blame(const Origin &origin, SourceLocation use) {
  return origin.has(Origin::Passed | Origin::Stored) ? origin.location : use;
}

bool isRawPointer(QualType type) {
  return type->isPointerType() && (type->isVoidPointerType() || isByte(type->getPointeeType()));
}

// Whether only the difference between zero and the rest is taken from a comparison's result.
bool testsEquality(const Layouts &layouts, const Stmt *comparison, const Position &position) {
  const Stmt *child = comparison;
  const Stmt *parent = position.parent(child, true);
  if (const auto *result = dyn_cast<Expr>(child); result && result->getType()->isBooleanType())
    return true;
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(parent))
    return binary->isLogicalOp() ||
           (binary->isEqualityOp() &&
            constantValue(layouts.context,
                          binary->getLHS() == child ? binary->getRHS() : binary->getLHS()) == 0);
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(parent))
    return unary->getOpcode() == UO_LNot;
  if (const auto *choice = dyn_cast_or_null<ConditionalOperator>(parent))
    return choice->getCond() == child;
  return isa_and_nonnull<IfStmt, WhileStmt, DoStmt, ForStmt>(parent);
}

// Coordinates for a graphics library, a vector load or store, or the start of a range.
bool takesArrayAt(const Call &call, size_t index) {
  QualType type = call.arguments[index]->getType();
  QualType pointee = type->getPointeeType();
  if (pointee->isFloatingType() && pointee.isConstQualified())
    return true;
  if (hasWord(call.name, {"mm", "vld", "vst"}))
    return true;
  return call.callee && call.callee->isInStdNamespace() && index == 0 &&
         call.arguments.size() > 1 && !hasWord(call.name, {"swap", "make", "tie"}) &&
         (hasWord(call.name, {"n"}) ||
          call.arguments[1]->getType().getCanonicalType() == type.getCanonicalType());
}

// Empty where the origin tells nothing of the bytes' type.
std::string describeOperand(const Origin &origin) {
  if (origin.kind == Origin::Object && !origin.has(Origin::Stored))
    return nameOf(origin.type);
  if (origin.kind == Origin::Bytes || origin.kind == Origin::Inspected)
    return "a byte buffer";
  return origin.kind == Origin::Scalars ? "values of type " + nameOf(origin.type) : "";
}

QualType firstTemplateArgument(QualType type) {
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(definitionOf(type));
  if (!instance || instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return type;
  return instance->getTemplateArgs()[0].getAsType();
}

} // namespace

void ByteRules::forOrigins(Pointer pointer, std::function<void(const Origin &)> rule) {
  if (!pointer.empty())
    deferred.emplace_back([this, pointer = std::move(pointer), rule = std::move(rule)] {
      for (const Origin &origin : flow.originsOf(pointer))
        rule(origin);
    });
}

void ByteRules::finish() {
  for (const auto &rule : deferred)
    rule();
}

ByteRules::Extent ByteRules::extentOf(const Expr *size) const {
  Extent extent;
  extent.followsFields = size && measuresFields(size);
  if (std::optional<int64_t> bytes = constantValue(layouts.context, size); bytes && *bytes >= 0)
    extent.bits = llvm::SaturatingMultiply<uint64_t>(*bytes, BitsPerByte);
  return extent;
}

ByteRules::Extent ByteRules::transferredExtent(const Call &call, size_t index) const {
  const Expr *size = call.sizeOf(index);
  Extent extent = extentOf(size);
  // A System V message starts with a type that its size leaves out.
  if (call.name == "msgsnd" || call.name == "msgrcv")
    return {};
  // After the size comes a count, except in the system's calls, where it is flags or a position.
  const auto *next = size ? llvm::find(call.arguments, size) + 1 : call.arguments.end();
  bool isSystemCall = call.callee && layouts.isInSystemHeader(call.callee) &&
                      !hasFragment(call.name, {"fread", "fwrite"});
  if (isSystemCall || next == call.arguments.end() || !(*next)->getType()->isIntegerType())
    return extent;
  std::optional<int64_t> count = constantValue(layouts.context, *next);
  extent.followsFields |= measuresFields(*next);
  if (extent.bits && count > 0)
    extent.bits = llvm::SaturatingMultiply<uint64_t>(*extent.bits, *count);
  else
    extent.bits.reset();
  return extent;
}

// A call that covers the start of a struct, or runs from one member into the next.
void ByteRules::visitPart(const Pointer &pointer, const Extent &extent, StringRef function,
                          SourceLocation location) {
  forOrigins(pointer, [this, extent, function, location](const Origin &origin) {
    if (!isDirect(origin))
      return;
    if (origin.kind == Origin::Object && extent.bits && !extent.followsFields)
      pins.keepFront(origin.type, *extent.bits,
                     {(function + " covers only its first bytes").str(), location});
    if (origin.kind != Origin::Member)
      return;
    const RecordDecl *owner = owningRecord(origin.field);
    uint64_t begin = layouts.offsetBits(origin.field);
    uint64_t ownBits = layouts.sizeBits(origin.type);
    // An unknown length stays within an array or a struct; a scalar has no need of one.
    bool overruns = extent.bits ? *extent.bits > ownBits : origin.type->isScalarType();
    Cause cause{(function + " runs from one field into the next").str(), location};
    if (extent.followsFields && (overruns || !origin.type->isArrayType()))
      return pins.keepSides(origin.field, cause);
    if (!overruns)
      return;
    uint64_t end = llvm::SaturatingAdd(begin, extent.bits.value_or(AllBits));
    pins.keepSpan(owner, begin, end, cause);
    if (extent.bits && end > layouts.sizeBits(typeOf(owner)) && origin.type->isArrayType())
      pins.keepLast(layouts.parts(owner).back().field, cause);
  });
}

// Bytes whose order shows outside the program's own fields.
void ByteRules::visitExposure(Pointer pointer, const Extent &extent, StringRef function,
                              SourceLocation location) {
  flow.markBuffers(pointer, {Origin::Outside, 0, {}, nullptr, function});
  forOrigins(std::move(pointer), [this, extent, function, location](const Origin &origin) {
    Cause cause{("its bytes pass through " + function).str(), blame(origin, location)};
    uint64_t bits = isDirect(origin) ? extent.bits.value_or(AllBits) : AllBits;
    if (origin.kind == Origin::Object)
      pins.keepStart(origin.type, bits, cause);
    if (origin.kind != Origin::Member || bits == AllBits || bits <= layouts.sizeBits(origin.type))
      return;
    const RecordDecl *owner = owningRecord(origin.field);
    uint64_t begin = layouts.offsetBits(origin.field);
    pins.keepSpan(owner, begin, begin + bits, cause);
    for (const Part &part : layouts.parts(owner))
      if (part.offsetBits >= begin && part.offsetBits < begin + bits)
        pins.keepWhole(part.type, cause);
  });
}

void ByteRules::visitTransfer(const Call &call) {
  SourceLocation location = call.expression->getExprLoc();
  Cause cause{("its bytes pass through " + call.name).str(), location};
  // A typed pointer is data only among variable arguments, as in ioctl; elsewhere it is a FILE.
  size_t fixedCount = call.callee ? call.callee->getNumParams() : call.arguments.size();
  for (size_t index = 0; index < call.arguments.size(); index++) {
    const Expr *argument = call.arguments[index];
    if (call.role == Call::Transfer && (isRawPointer(argument->getType()) || index >= fixedCount)) {
      Pointer pointer = evaluatePointer(layouts, argument);
      bool hasSize = index < fixedCount && call.sizeOf(index);
      Extent extent = hasSize ? transferredExtent(call, index) : Extent{};
      visitExposure(pointer, extent, call.name, location);
      if (hasSize && !extent.bits)
        visitPart(pointer, extent, call.name, location);
    }
    // The size names the struct even where the pointer comes from afar, unless it only skips it.
    if (argument->getType()->isIntegerType())
      anyWithin(argument, [&](const Stmt *inner) {
        if (const RecordDecl *record = measuredRecord(layouts, inner))
          pins.keepWhole(typeOf(record), cause);
        const auto *difference = dyn_cast<BinaryOperator>(inner);
        return difference && difference->getOpcode() == BO_Sub;
      });
  }
}

void ByteRules::pinAgainst(const Origin &object, ArrayRef<Origin> others, const Extent &extent,
                           StringRef function, SourceLocation location) {
  const RecordDecl *record = definitionOf(object.type);
  if (!record || object.has(Origin::Stored))
    return;
  bool facesObject = llvm::any_of(others, [](const Origin &other) {
    return !other.has(Origin::Passed | Origin::Stored) &&
           (other.kind == Origin::Object || other.kind == Origin::Elsewhere);
  });
  // A function that copies whatever it is given into its own bytes may be a container.
  bool isCertain = !object.has(Origin::Passed) || !layouts.holdsPointers(object.type);
  uint64_t bits = isDirect(object) ? extent.bits.value_or(AllBits) : AllBits;
  location = blame(object, location);
  auto pin = [&](const Twine &other) {
    pins.keepStart(object.type, bits,
                   {(function + " pairs its bytes with " + other).str(), location});
  };
  for (const Origin &other : others) {
    if (other.kind == Origin::Outside) {
      pin("a buffer that passes through " + other.function);
    } else if (other.kind == Origin::Object && isDirect(other) && definitionOf(other.type)) {
      if (layouts.embedsAt(object.type, 0, definitionOf(other.type)) ||
          layouts.embedsAt(other.type, 0, record))
        keepCommonStart(pins, object.type, other.type, (function + " pairs its start with").str(),
                        location);
      else if (isCertain)
        pin(nameOf(other.type));
    } else if (std::string name = describeOperand(other);
               isCertain && !facesObject && !name.empty()) {
      pin(name);
    }
  }
}

void ByteRules::visitPair(const Pointer &left, const Pointer &right, const Extent &extent,
                          StringRef function, SourceLocation location) {
  visitPart(left, extent, function, location);
  visitPart(right, extent, function, location);
  deferred.emplace_back([this, left, right, extent, function, location] {
    SmallVector<Origin> sides[] = {flow.originsOf(left), flow.originsOf(right)};
    for (int side : {0, 1}) {
      // A struct that appears on both sides is copied to its own kind.
      llvm::DenseSet<const RecordDecl *> opposite;
      for (const Origin &other : sides[1 - side])
        if (other.kind == Origin::Object)
          opposite.insert(definitionOf(other.type));
      for (const Origin &origin : sides[side])
        if (origin.kind == Origin::Object && !opposite.contains(definitionOf(origin.type)))
          pinAgainst(origin, sides[1 - side], extent, function, location);
    }
  });
}

// The standard library's ways to see an object as bytes.
void ByteRules::visitConversion(const Call &call) {
  Cause cause{("its bytes pass through std::" + call.name).str(), call.expression->getExprLoc()};
  QualType from = call.arguments.front()->getType();
  QualType to = call.expression->getType();
  if (call.name == "as_bytes" || call.name == "as_writable_bytes") {
    pins.keepWhole(firstTemplateArgument(from), cause);
  } else if (call.name == "bit_cast" && !layouts.context.hasSameUnqualifiedType(from, to)) {
    pins.keepWhole(from, cause);
    pins.keepWhole(to, cause);
  }
}

void ByteRules::visitUnseenArgument(const Call &call, size_t index, const Pointer &pointer) {
  SourceLocation location = call.expression->getExprLoc();
  StringRef name = call.name.empty() ? "a function" : call.name;
  QualType type = call.arguments[index]->getType();
  QualType pointee = type->getPointeeType();
  bool suggestsBytes = call.suggestsBytes();
  bool takesSize = !(call.callee && index >= call.callee->getNumParams()) &&
                   llvm::any_of(call.arguments, [](const Expr *argument) {
                     return argument->getType()->isIntegerType();
                   });
  bool readsRange = suggestsBytes && call.sizeOf(index) && pointee.isConstQualified();
  bool takesArray = takesArrayAt(call, index);
  if (suggestsBytes && takesSize && isRawPointer(type))
    flow.markBuffers(pointer, {Origin::Outside, 0, {}, nullptr, name});
  forOrigins(pointer, [=](const Origin &origin) {
    if (origin.kind == Origin::Member && isDirect(origin) && takesArray &&
        origin.type->isScalarType())
      pinNeighbours(origin.field, std::nullopt, location);
    if (origin.kind != Origin::Object || origin.has(Origin::Stored))
      return;
    Cause cause{("passed as bytes to " + name).str(), blame(origin, location)};
    bool isAsBytes = isByte(pointee) && !origin.has(Origin::Passed);
    bool isMeasured = takesSize && (origin.has(Origin::Sized) || readsRange);
    bool isPlausible = suggestsBytes || !layouts.holdsPointers(origin.type);
    if (((isAsBytes || isMeasured) && isPlausible) || (isAsBytes && isDirect(origin)))
      pins.keepWhole(origin.type, cause);
    else if (isByte(pointee) && !origin.has(Origin::Displaced)) // a name as the first member
      pins.keepFront(origin.type, BitsPerByte,
                     {("may reach " + name + " as a string").str(), cause.location});
  });
}

void ByteRules::visitOtherCall(const Call &call) {
  for (size_t index = 0; index < call.arguments.size(); index++) {
    const Expr *argument = call.arguments[index];
    if (!argument->getType()->isPointerType() ||
        argument->getType()->getPointeeType()->isRecordType())
      continue;
    Pointer pointer = evaluateArgument(layouts, call, index);
    if (pointer.empty())
      continue;
    const Expr *size = call.sizeOf(index);
    bool isConverted =
        !isRawPointer(argument->IgnoreParenCasts()->getType()) && isRawPointer(argument->getType());
    if (isConverted && size && anyWithin(size, [](const Stmt *inner) {
          return isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr>(inner);
        }))
      if (Extent extent = extentOf(size); extent.bits || extent.followsFields)
        visitPart(pointer, extent, call.name.empty() ? "a function" : call.name,
                  call.expression->getExprLoc());
    if (call.role == Call::Unseen)
      visitUnseenArgument(call, index, pointer);
  }
}

void ByteRules::visitCall(const Call &call, const Position &position) {
  if (call.arguments.empty())
    return;
  SourceLocation location = call.expression->getExprLoc();
  auto argument = [&](size_t index) { return evaluatePointer(layouts, call.arguments[index]); };
  switch (call.role) {
  case Call::Transfer:
  case Call::Map:
    return visitTransfer(call);
  case Call::Compare:
    if (call.name != "bcmp" && !testsEquality(layouts, call.expression, position))
      forOrigins(argument(0).add(argument(1)), [this, location](const Origin &origin) {
        if (origin.kind == Origin::Object && !origin.has(Origin::Stored))
          pins.keepWhole(origin.type, {"ordered by memcmp", blame(origin, location)});
      });
    [[fallthrough]];
  case Call::Copy:
    return visitPair(argument(0), argument(1), extentOf(call.sizeOf(0)), call.name, location);
  case Call::Fill:
    return visitPart(argument(0), extentOf(call.sizeOf(0)), call.name, location);
  case Call::Search:
    return visitExposure(argument(0), extentOf(call.sizeOf(0)), call.name, location);
  case Call::Unseen:
    if (call.callee && call.callee->isInStdNamespace())
      visitConversion(call);
    [[fallthrough]];
  case Call::Seen:
    return visitOtherCall(call);
  case Call::Harmless:
    return;
  }
}

} // namespace cachefrag::old_pins
