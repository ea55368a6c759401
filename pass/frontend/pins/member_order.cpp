#include "frontend/pins/member_order.h"

#include "frontend/pins/walker.h"
#include "records/record_description.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// `owner(this)` keeps the address and reads nothing.
bool onlyKeepsThis(const Expr *value) {
  if (const auto *byDefault = dyn_cast<CXXDefaultInitExpr>(value))
    value = byDefault->getExpr();
  if (const auto *list = dyn_cast<InitListExpr>(value); list && list->getNumInits() == 1)
    value = list->getInit(0);
  return isa<CXXThisExpr>(value->IgnoreParenCasts());
}

// The class that a call such as emplace_back or make_unique builds from its arguments.
QualType constructedBy(const Call &call) {
  const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
  const TemplateArgumentList *arguments = nullptr;
  if (const auto *instance =
          method ? dyn_cast<ClassTemplateSpecializationDecl>(method->getParent()) : nullptr;
      instance && hasWord(call.name, {"emplace"}))
    arguments = &instance->getTemplateArgs();
  else if (hasWord(call.name, {"make", "construct"}))
    arguments = call.callee->getTemplateSpecializationArgs();
  size_t index = call.name == "try_emplace" ? 1 : 0;
  if (!arguments || arguments->size() <= index ||
      arguments->get(index).getKind() != TemplateArgument::Type)
    return {};
  return arguments->get(index).getAsType();
}

void pinComparison(PinSet &pins, const FunctionDecl *function) {
  if (function->isDefaulted() && function->getOverloadedOperator() == OO_Spaceship)
    if (const RecordDecl *compared =
            definitionOf(function->parameters().back()->getType().getNonReferenceType()))
      pins.keepMembers(compared, {"a defaulted <=> compares the members in their order",
                                  function->getLocation()});
}

void pinBinding(PinSet &pins, const DecompositionDecl *binding) {
  // A tuple-like class is taken apart by its own `get`.
  for (const BindingDecl *name : binding->bindings())
    if (const auto *member = dyn_cast_or_null<MemberExpr>(name->getBinding()))
      if (const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl()))
        pins.keepMembers(
            field->getParent(),
            {"a structured binding names the members in their order", binding->getLocation()});
}

} // namespace

void MemberOrderRules::pinUseOfMembers(const Initializer &initializer, const Effects &effects) {
  const FieldDecl *field = initializer.field;
  StringRef name = identifierOf(field);
  for (const ValueDecl *variable : effects.reads)
    if (const auto *other = dyn_cast<FieldDecl>(variable))
      pins.keepOrder(other, field,
                     {("'" + name + "' is initialised from '" + identifierOf(other) + "'").str(),
                      initializer.location});
  if (!effects.usesThis || onlyKeepsThis(initializer.value))
    return;
  Cause cause{
      ("'" + name + "' is initialised through this, which reaches the members before it").str(),
      initializer.location};
  for (const Part &part : layouts.parts(owningRecord(field)))
    if (part.field && (effects.writesThis || part.offsetBits < layouts.offsetBits(field)))
      pins.keepOrder(part.field, field, cause);
}

void MemberOrderRules::pinInitializers(ArrayRef<Initializer> initializers) {
  std::vector<Effects> effects;
  for (const Initializer &initializer : initializers) {
    effects.push_back(finder.of(initializer.value));
    pinUseOfMembers(initializer, effects.back());
  }
  auto pinIfConflicting = [&](size_t writer, size_t other) {
    if (!effects[writer].conflictsWith(effects[other]))
      return false;
    pins.keepOrder(initializers[writer].field, initializers[other].field,
                   {"their initialisers have side effects whose order may show",
                    initializers[std::max(writer, other)].location});
    return true;
  };
  // Each looks ahead and back only as far as one with the same effects, which carries the order on.
  auto takesOver = [&](size_t writer, size_t other) {
    return effects[writer].isOpaque == effects[other].isOpaque &&
           effects[writer].writes == effects[other].writes;
  };
  for (size_t writer = 0; writer < effects.size(); writer++) {
    if (!effects[writer].changesAnything())
      continue;
    for (size_t other = writer + 1; other < effects.size(); other++)
      if (pinIfConflicting(writer, other) && takesOver(writer, other))
        break;
    for (size_t other = writer; other-- > 0;)
      if (pinIfConflicting(writer, other) && takesOver(writer, other))
        break;
  }
}

// A destructor that does more than free memory may use, through a pointer, any member that is still
// alive, and what it does may be seen.
void MemberOrderRules::pinDestruction(const CXXRecordDecl *record) {
  const FieldDecl *lastVisible = nullptr;
  SmallVector<const FieldDecl *> quiet;
  for (const FieldDecl *field : record->fields()) {
    if (!field->getType().isDestructedType())
      continue;
    if (!finder.hasVisibleDestructor(field->getType())) {
      quiet.push_back(field);
      continue;
    }
    SourceLocation location = field->getLocation();
    if (lastVisible)
      pins.keepOrder(lastVisible, field,
                     {"their destructors have side effects whose order may show", location});
    if (layouts.holdsPointers(field->getType()) ||
        hasFragment(nameOf(field->getType()), {"thread"}))
      for (const FieldDecl *other : std::exchange(quiet, {}))
        pins.keepOrder(other, field,
                       {("the destructor of '" + identifierOf(field) + "' may use '" +
                         identifierOf(other) + "'")
                            .str(),
                        location});
    lastVisible = field;
  }
}

void MemberOrderRules::visitDeclaration(const Decl *declaration) {
  SmallVector<Initializer> initializers;
  if (const auto *record = dyn_cast<CXXRecordDecl>(declaration)) {
    if (!isDescribable(record) || record->isUnion())
      return;
    pinDestruction(record);
    for (const FieldDecl *field : record->fields())
      if (const Expr *value = field->getInClassInitializer())
        initializers.push_back({field, value, field->getLocation()});
  } else if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration)) {
    for (const CXXCtorInitializer *initializer : constructor->inits())
      if (const FieldDecl *field = initializer->getAnyMember())
        initializers.push_back(
            {field, initializer->getInit(),
             initializer->isWritten() ? initializer->getSourceLocation() : field->getLocation()});
  } else if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
    pinComparison(pins, function);
  } else if (const auto *binding = dyn_cast<DecompositionDecl>(declaration)) {
    pinBinding(pins, binding);
  }
  pinInitializers(initializers);
}

// The list that takes these arguments is in the library, where nobody can rewrite it.
void MemberOrderRules::visitCall(const Call &call) {
  if (call.role == Call::Seen || !call.callee || !layouts.context.getLangOpts().CPlusPlus20 ||
      call.name == "make_pair" || call.name == "make_tuple")
    return;
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(definitionOf(constructedBy(call)));
  if (!record || !record->isAggregate() || call.arguments.empty() ||
      definitionOf(call.arguments.back()->getType()) == record)
    return;
  pins.keepMembers(record, {(call.name + " initialises the members in their order").str(),
                            call.expression->getExprLoc()});
}

} // namespace cachefrag::old_pins
