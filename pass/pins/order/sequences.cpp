#include "pins/order/sequences.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

class Sequence {
public:
  Sequence(Routines &routines, const Decl *owner, const RecordDecl *record, cf_sequence_kind kind)
      : routines(routines), facts(routines.facts), uses(routines.usesIn(owner)), record(record),
        kind(kind) {}

  // `variable` is the one that a list initialises, if any.
  void addValue(const FieldDecl *field, const Expr *value, SourceLocation location,
                const VarDecl *variable = nullptr) {
    const auto *preset = dyn_cast<CXXDefaultInitExpr>(value);
    value = preset ? preset->getExpr() : value;
    Step &step = steps.emplace_back(Step{field, preset ? field->getLocation() : location});
    PlaceFinder places(uses, &named);
    places.builtVariable = variable;
    if (preset || kind == CF_SEQUENCE_CONSTRUCT) {
      places.thisMeans = PlaceFinder::This::Built;
      pinMentionedMembers(step, value);
    }
    routines.addStatement(step.effects, places, value);
    const cf_effects &own = step.effects.own;
    Places used = own.reads | own.writes;
    for (const auto &[routine, callee] : step.effects.callees)
      for (Places argument : callee.arguments)
        used |= argument;
    step.reachesMembers |= (used & CF_PLACE_FIRST) != 0;
  }

  // The compiler's own copies and moves give each member only its counterpart.
  void addCopy(const FieldDecl *field, const Stmt *copy) {
    Step &step = steps.emplace_back(Step{field, field->getLocation()});
    forEachWithin(copy, [&](const Stmt *statement) {
      forEachInvocation(statement, [&](const Invocation &call) {
        routines.addUnwrittenCall(step.effects, call, 0, 0);
      });
      return true;
    });
  }

  // A destructor that follows a pointer may come to any member that is still alive.
  void addDestruction(const FieldDecl *field, const Invocation &destruction) {
    Step &step = steps.emplace_back(Step{field, field->getLocation(), true});
    routines.addUnwrittenCall(step.effects, destruction, 0, 0);
  }

  void write() {
    if (llvm::none_of(steps, mayMatter) || steps.size() < 2)
      return;
    // A step that does nothing matters only where another may use its member.
    if (llvm::none_of(steps, [](const Step &step) { return step.reachesMembers; }))
      llvm::erase_if(steps, [](const Step &step) { return step.effects.isEmpty(); });
    if (steps.size() < 2)
      return;
    facts.addWithoutPlace(CF_FACT_SEQUENCE, {facts.type(record), kind});
    std::array<Places, 64> overlaps = named.overlaps();
    for (size_t bit = 0; bit < overlaps.size(); bit++)
      if (overlaps[bit])
        facts.addWithoutPlace(CF_FACT_OVERLAP, {bit, overlaps[bit]});
    for (const Step &step : steps) {
      facts.at(step.location);
      routines.write(CF_FACT_STEP, facts.memberIndex(step.field), step.reachesMembers,
                     step.effects);
    }
  }

private:
  struct Step {
    const FieldDecl *field;
    SourceLocation location;
    bool reachesMembers = false;
    Effects effects = {};
  };

  static bool mayMatter(const Step &step) {
    const cf_effects &own = step.effects.own;
    return own.writes || own.flags & ~uint64_t(CF_EFFECT_FAULTS | CF_EFFECT_TRUSTS) ||
           (step.reachesMembers && own.reads) || !step.effects.callees.empty();
  }

  void pinMentionedMembers(Step &step, const Expr *value) {
    forEachWithin(value, [&](const Stmt *statement) {
      const auto *member = dyn_cast<MemberExpr>(statement);
      const auto *other = member ? dyn_cast_or_null<FieldDecl>(namedVariable(member)) : nullptr;
      if (other) {
        pinMention(step, other);
        // An earlier member may have kept the object's address.
        step.reachesMembers |= isThisHandedOut;
      } else if (isa<CXXThisExpr>(statement)) {
        step.reachesMembers = isThisHandedOut = true;
      }
      return !other &&
             !isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXDefaultInitExpr>(statement);
    });
  }

  void pinMention(const Step &step, const FieldDecl *other) {
    if (owningRecord(other) != record || facts.memberIndex(other) == facts.memberIndex(step.field))
      return;
    bool isEarlier = facts.memberIndex(other) < facts.memberIndex(step.field);
    facts.pin(CF_PIN_ORDER, isEarlier ? other : step.field, isEarlier ? step.field : other,
              "'" + identifierOf(step.field) + "' is initialised from '" + identifierOf(other) +
                  "'",
              step.location);
  }

  Routines &routines;
  FactWriter &facts;
  const VariableUses &uses;
  const RecordDecl *record;
  cf_sequence_kind kind;
  NamedPlaces named;
  std::vector<Step> steps;
  bool isThisHandedOut = false;
};

bool canBeReordered(const RecordDecl *record) {
  return record && isDescribable(record) && !record->isUnion() && !isInSystemHeader(record);
}

// The member that a statement of a defaulted assignment is about; null for a base.
const FieldDecl *assignedMember(const Stmt *assignment) {
  const FieldDecl *field = nullptr;
  forEachWithin(assignment, [&](const Stmt *statement) {
    if (const auto *member = dyn_cast<MemberExpr>(statement); member && !field)
      field = dyn_cast<FieldDecl>(member->getMemberDecl());
    return !field;
  });
  return field;
}

void addInitializers(Sequence &sequence, const CXXConstructorDecl *constructor) {
  for (const CXXCtorInitializer *initializer : constructor->inits()) {
    const FieldDecl *field = initializer->getAnyMember();
    if (field && constructor->isDefaulted() && constructor->isCopyOrMoveConstructor())
      sequence.addCopy(field, initializer->getInit());
    else if (field)
      sequence.addValue(field, initializer->getInit(),
                        initializer->isWritten() ? initializer->getSourceLocation()
                                                 : field->getLocation());
  }
}

void recordBaseDestructors(Routines &routines, const CXXRecordDecl *record) {
  Effects effects;
  for (const CXXBaseSpecifier &base : record->bases())
    if (std::optional<Invocation> destruction = destructionOf(base.getType()))
      routines.addUnwrittenCall(effects, *destruction, 0, 0);
  if (effects.isEmpty())
    return;
  routines.facts.addWithoutPlace(CF_FACT_SEQUENCE,
                                 {routines.facts.type(record), CF_SEQUENCE_DESTROY_BASES});
  routines.facts.at(record->getLocation());
  routines.write(CF_FACT_STEP, 0, true, effects);
}

} // namespace

void recordMemberFunction(Routines &routines, const FunctionDecl *function) {
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  if (!method || method->isTrivial() || !canBeReordered(method->getParent()))
    return;
  bool destroys = isa<CXXDestructorDecl>(method);
  Sequence sequence(routines, method, method->getParent(),
                    destroys ? CF_SEQUENCE_DESTROY : CF_SEQUENCE_CONSTRUCT);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(method)) {
    addInitializers(sequence, constructor);
  } else if (destroys) {
    recordBaseDestructors(routines, method->getParent());
    for (const FieldDecl *field : method->getParent()->fields())
      if (std::optional<Invocation> destruction = destructionOf(field->getType());
          destruction && !field->isAnonymousStructOrUnion())
        sequence.addDestruction(field, *destruction);
  } else if (method->isDefaulted() && method->getOverloadedOperator() == OO_Equal) {
    for (const Stmt *assignment : method->getBody()->children())
      if (const FieldDecl *field = assignedMember(assignment))
        sequence.addCopy(field, assignment);
  }
  sequence.write();
}

// Compilers evaluate the values in the order of the fields, however the list is written.
void recordLists(Routines &routines, const Decl *owner) {
  const auto *variable = dyn_cast<VarDecl>(owner);
  const Expr *outermost = variable ? variable->getInit() : nullptr;
  // The variable that each list initialises, or a part of.
  llvm::DenseMap<const Stmt *, const VarDecl *> initialised;
  if (outermost)
    initialised[outermost->IgnoreImplicit()] = variable;
  auto visit = [&](const Stmt *statement) {
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *declaration : declarations->decls())
        if (const auto *local = dyn_cast<VarDecl>(declaration); local && local->getInit())
          initialised[local->getInit()->IgnoreImplicit()] = local;
    if (!isa<InitListExpr, CXXParenListInitExpr>(statement))
      return true;
    const auto *list = cast<Expr>(statement);
    if (list->isValueDependent() || list->getType()->isVoidType() ||
        (list->isPRValue() && list->isConstantInitializer(owner->getASTContext(), false)))
      return false;
    const VarDecl *built = initialised.lookup(list);
    for (const Stmt *part : list->children())
      if (isa_and_nonnull<InitListExpr>(part))
        initialised[part] = built;
    if (const RecordDecl *record = definitionOf(list->getType()); canBeReordered(record)) {
      Sequence sequence(routines, owner, record, CF_SEQUENCE_LIST);
      forEachInitializedField(list, [&](const FieldDecl *field, const Expr *value) {
        sequence.addValue(field, value, list->getBeginLoc(), built);
      });
      sequence.write();
    }
    return true;
  };
  if (variable)
    forEachWithin(outermost, visit);
  else
    forEachWithin(cast<FunctionDecl>(owner), visit);
}

} // namespace cachefrag::pins
