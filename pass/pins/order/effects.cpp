#include "pins/order/effects.h"

#include "records/clang_versions.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Callees that lie deeper are not folded, which spares the compiler's stack.
constexpr unsigned MaxFoldingDepth = 12;
// A function with more counts as doing everything, which keeps the facts small.
constexpr size_t MaxCallees = 48;

uint64_t routineHash(StringRef text) { return FactWriter::key(text) >> 1 & CF_FACT_HASH_MASK; }

// How a call that does not return ends, or 0. One that is not the C library's may throw.
uint64_t endingOf(const Stmt *statement) {
  const auto *expression = dyn_cast_or_null<Expr>(statement);
  const auto *call = expression ? dyn_cast<CallExpr>(expression->IgnoreParenCasts()) : nullptr;
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !callee->isNoReturn())
    return 0;
  StringRef name = identifierOf(callee);
  bool aborts = name == "terminate" || name.contains("assert_fail") ||
                (callee->isExternC() && isLibrary(callee) && !name.contains("longjmp"));
  return aborts ? CF_EFFECT_ABORTS : CF_EFFECT_THROWS;
}

// Whether every way through the block ends the program. Its last words are then no effect.
bool alwaysAborts(const CompoundStmt *block) {
  bool aborts = !block->body_empty() && endingOf(block->body_back()) == CF_EFFECT_ABORTS;
  if (aborts)
    forEachWithin(block, [&](const Stmt *inner) {
      return aborts &=
             !isa<ReturnStmt, GotoStmt, IndirectGotoStmt, BreakStmt, ContinueStmt, CXXThrowExpr>(
                 inner);
    });
  return aborts;
}

bool isErrno(const Expr *place) {
  const auto *unary = dyn_cast<UnaryOperator>(place->IgnoreParens());
  const auto *call = unary ? dyn_cast<CallExpr>(unary->getSubExpr()->IgnoreParens()) : nullptr;
  return call && identifierOf(call->getDirectCallee()) == "__errno_location";
}

bool throwsForMemory(const CXXThrowExpr *thrown) {
  const Expr *value = thrown->getSubExpr();
  const RecordDecl *record = value ? definitionOf(value->getType()) : nullptr;
  return identifierOf(record) == "bad_alloc" && isInStandardLibrary(record);
}

} // namespace

// Adds the effects of statements, one node at a time.
class EffectWalker {
public:
  EffectWalker(Routines &routines, Effects &effects, PlaceFinder &places)
      : routines(routines), effects(effects), own(effects.own), places(places) {}

  void walk(const Stmt *root) {
    forEachWithin(root, [&](const Stmt *statement) { return visit(statement); });
  }

private:
  // Says whether to go on to what lies below.
  bool visit(const Stmt *statement) {
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, ConstantExpr>(statement))
      return false;
    const auto *block = dyn_cast<CompoundStmt>(statement);
    if (uint64_t ending =
            block && alwaysAborts(block) ? uint64_t(CF_EFFECT_ABORTS) : endingOf(statement)) {
      own.flags |= ending;
      return false;
    }
    if (const auto *thrown = dyn_cast<CXXThrowExpr>(statement)) {
      own.flags |= throwsForMemory(thrown) ? 0 : CF_EFFECT_THROWS;
      return false;
    }
    if (const auto *preset = dyn_cast<CXXDefaultInitExpr>(statement)) {
      llvm::SaveAndRestore<PlaceFinder::This> inner(places.thisMeans, PlaceFinder::This::Fresh);
      walk(preset->getExpr());
      return false;
    }
    visitAccess(statement);
    if (mayFault(statement))
      own.flags |= CF_EFFECT_FAULTS;
    if (const auto *assembly = dyn_cast<GCCAsmStmt>(statement);
        (assembly && (assembly->getNumOutputs() || assembly->getNumInputs())) ||
        isa<CoroutineSuspendExpr, CoroutineBodyStmt>(statement))
      own.flags |= CF_EFFECT_UNSEEN;
    if (const auto *checked = dyn_cast<CXXDynamicCastExpr>(statement);
        checked && checked->isGLValue())
      own.flags |= CF_EFFECT_THROWS;
    forEachInvocation(statement, [&](const Invocation &call) { visitCall(statement, call); });
    return true;
  }

  void visitAccess(const Stmt *statement) {
    const auto *conversion = dyn_cast<CastExpr>(statement);
    const auto *binary = dyn_cast<BinaryOperator>(statement);
    const auto *unary = dyn_cast<UnaryOperator>(statement);
    if (conversion && (conversion->getCastKind() == CK_LValueToRValue ||
                       conversion->getCastKind() == CK_LValueToRValueBitCast ||
                       conversion->getCastKind() == CK_Dynamic)) {
      access(conversion->getSubExpr(), false);
    } else if (binary && binary->isAssignmentOp()) {
      access(binary->getLHS(), true);
    } else if (unary && unary->isIncrementDecrementOp()) {
      access(unary->getSubExpr(), true);
    } else if (const auto *atomic = dyn_cast<AtomicExpr>(statement)) {
      for (const Stmt *operand : atomic->children())
        access(cast<Expr>(operand), true);
    } else if (const auto *argument = dyn_cast<VAArgExpr>(statement)) {
      access(argument->getSubExpr(), true);
    } else if (const auto *result = dyn_cast<ReturnStmt>(statement)) {
      own.returns |= places.of(result->getRetValue());
    }
  }

  bool mayFault(const Stmt *statement) {
    const Expr *pointer = nullptr;
    if (const auto *binary = dyn_cast<BinaryOperator>(statement))
      return (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Rem) &&
             binary->getType()->isIntegerType() &&
             !constantValue(routines.facts.context, binary->getRHS());
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(statement)) {
      pointer = element->getBase();
      if (pointer->IgnoreParenImpCasts()->getType()->isArrayType())
        return !constantValue(routines.facts.context, element->getIdx());
    } else if (const auto *member = dyn_cast<MemberExpr>(statement); member && member->isArrow()) {
      pointer = member->getBase();
    } else if (const auto *unary = dyn_cast<UnaryOperator>(statement);
               unary && unary->getOpcode() == UO_Deref && !isErrno(unary)) {
      pointer = unary->getSubExpr();
    }
    return pointer && !isa<CXXThisExpr>(pointer->IgnoreParenImpCasts()) && places.of(pointer);
  }

  Places access(const Expr *place, bool isWrite) {
    if (isErrno(place)) {
      // Code that clears errno first reads only its own errors.
      clearsErrno |= isWrite;
      own.flags |= clearsErrno ? CF_EFFECT_SETS_ERRNO : CF_EFFECT_READS_ERRNO;
      return 0;
    }
    if (place->getType().isVolatileQualified())
      own.flags |= CF_EFFECT_CHANGES_OUTSIDE;
    places.globals.clear();
    return note(places.of(place), isWrite);
  }

  Places note(Places found, bool isWrite) {
    (isWrite ? own.writes : own.reads) |= found;
    for (const VarDecl *global : places.globals)
      effects.invoke(globalRoutine(isWrite ? CF_ROUTINE_WRITE : CF_ROUTINE_READ, global));
    return found;
  }

  void visitCall(const Stmt *statement, const Invocation &call) {
    if (isLibrary(call.callee))
      return visitLibraryCall(statement, call);
    SmallVector<Places> arguments;
    for (const Expr *argument : call.arguments)
      arguments.push_back(places.of(argument));
    if (isa<CXXInheritedCtorInitExpr>(statement))
      return effects.invoke(routineName(CF_ROUTINE_FUNCTION, call.callee), {},
                            CF_INVOCATION_FORWARDS);
    const auto *result = dyn_cast<CallExpr>(statement);
    bool givesAddress = result && (result->isGLValue() || isPointerLike(result->getType()));
    routines.addCall(effects, call, arguments, givesAddress ? CF_INVOCATION_RESULT : 0);
  }

  // Returns where the argument lies or leads, and adds to `changed` what the callee may change.
  Places visitLibraryArgument(const Invocation &call, size_t index, Places &changed) {
    const Expr *argument = call.arguments[index];
    QualType type = call.parameterType(index).getNonReferenceType();
    Places found = 0;
    if (argument->isGLValue() || call.isObject(index)) {
      bool changes = changesArgument(call, index);
      found = access(argument, changes);
      changed |= changes ? found : 0;
      // Only a stream that is made on the spot is known to lead nowhere else.
      if (changes && (found || !places.globals.empty()) && isStream(type))
        own.flags |= CF_EFFECT_CHANGES_OUTSIDE;
    }
    if (type->isFunctionPointerType() || type->isFunctionType()) {
      const auto *named = dyn_cast_or_null<FunctionDecl>(namedVariable(argument));
      if (!isa<CXXConstructorDecl>(call.callee))
        callbacks.push_back(
            {named, type->isFunctionType() ? type : type->getPointeeType(), false, {}});
    } else if (isPointerLike(type) && usesPointee(call, index)) {
      bool changes = changesPointee(call, index);
      places.globals.clear();
      Places pointee = note(places.behind(argument), changes);
      if (pointee && type->isPointerType() && !freesMemory(call.callee))
        own.flags |= CF_EFFECT_FAULTS;
      changed |= changes ? pointee : 0;
      found |= pointee;
    }
    return found;
  }

  // Copying a pointer or an iterator, or storing one in a container, does not follow it.
  static bool usesPointee(const Invocation &call, size_t index) {
    QualType parameter = call.parameterType(index);
    return !call.callee->isTrivial() &&
           (!parameter->isReferenceType() || !parameter->getPointeeType()->isPointerType() ||
            identifierOf(call.callee).take_front(5) == "make_" ||
            identifierOf(call.callee).contains("emplace"));
  }

  void visitLibraryCall(const Stmt *statement, const Invocation &call) {
    Places changed = 0;
    Places all = 0;
    for (size_t index = 0; index < call.arguments.size(); index++)
      if (call.arguments[index])
        all |= visitLibraryArgument(call, index, changed);
    for (const Invocation &callback : std::exchange(callbacks, {}))
      routines.addUnwrittenCall(effects, callback, all, all);
    if (!call.callee->isTrivial() && call.callee->getNumParams())
      own.flags |= CF_EFFECT_TRUSTS;
    // As with operator[], operator* and front.
    const auto *element = dyn_cast<CallExpr>(statement);
    if (element && element->isGLValue() && hasThis(call.callee) && !changesArgument(call, 0) &&
        !(hiddenEffects(call).flags & CF_EFFECT_THROWS))
      own.flags |= CF_EFFECT_FAULTS;
    routines.addLibraryWork(effects, call, changed, all);
  }

  Routines &routines;
  Effects &effects;
  cf_effects &own;
  PlaceFinder &places;
  std::vector<Invocation> callbacks;
  bool clearsErrno = false;
};

RoutineName routineName(cf_routine_kind kind, const FunctionDecl *function) {
  return {kind, reinterpret_cast<uintptr_t>(function->getCanonicalDecl())};
}

// Calls may drop `noexcept`, and programs cast between types that differ in their pointers.
RoutineName pointerRoutine(QualType function) {
  std::string text = "?";
  if (const auto *prototype = function.isNull() ? nullptr : function->getAs<FunctionProtoType>()) {
    text = plainType(prototype->getReturnType()).getAsString();
    for (QualType parameter : prototype->param_types())
      text += parameter->isPointerType() ? ",*" : "," + plainType(parameter).getAsString();
  }
  return {CF_ROUTINE_POINTER, routineHash(text)};
}

RoutineName releaseRoutine(const RecordDecl *holder) {
  QualType content = firstTypeArgument(holder);
  const RecordDecl *record = content.isNull() ? nullptr : content->getAsRecordDecl();
  if (record)
    return {CF_ROUTINE_RELEASE, routineHash(record->getQualifiedNameAsString())};
  return {CF_ROUTINE_RELEASE,
          routineHash(content.isNull() ? "" : plainType(content).getAsString())};
}

void Effects::invoke(RoutineName routine, ArrayRef<Places> arguments, uint64_t flags) {
  Callee &callee = callees[routine];
  callee.flags |= flags;
  arguments = arguments.take_front(CF_MAX_PLACE_ARGUMENTS);
  callee.arguments.resize(std::max(callee.arguments.size(), arguments.size()));
  for (size_t index = 0; index < arguments.size(); index++)
    callee.arguments[index] |= arguments[index];
}

const VariableUses &Routines::usesIn(const Decl *owner) {
  return uses.try_emplace(owner, owner).first->second;
}

RoutineName globalRoutine(cf_routine_kind kind, const VarDecl *variable) {
  // Static variables of one name count as one, which only adds pins.
  return {kind, routineHash(variable->getQualifiedNameAsString())};
}

void Routines::addStatement(Effects &effects, PlaceFinder &places, const Stmt *root) {
  EffectWalker(*this, effects, places).walk(root);
}

const Effects *Routines::ofBody(const FunctionDecl *function) {
  function->hasBody(function);
  auto known = bodies.find(function);
  if (known != bodies.end())
    return known->second ? &*known->second : nullptr;
  if (depth > MaxFoldingDepth)
    return nullptr;
  std::optional<Effects> &entry = bodies[function];
  llvm::SaveAndRestore<unsigned> deeper(depth, depth + 1);
  Effects effects;
  PlaceFinder places(usesIn(function));
  EffectWalker walker(*this, effects, places);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      walker.walk(initializer->getInit());
  walker.walk(function->getBody());
  forEachPartDestroyed(function, [&](const Invocation &destruction) {
    addUnwrittenCall(effects, destruction, CF_PLACE_FIRST, 0);
  });
  // The compiler writes this body late.
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  if (method && method->isLambdaStaticInvoker())
    effects.own.flags |= CF_EFFECT_UNSEEN;
  if (effects.callees.size() > MaxCallees)
    effects = {{effects.own.flags | CF_EFFECT_UNSEEN, effects.own.reads, effects.own.writes,
                CF_PLACE_ANYWHERE, CF_PLACE_ANYWHERE},
               {}};
  return &entry.emplace(std::move(effects));
}

void Routines::addCall(Effects &effects, const Invocation &call, ArrayRef<Places> arguments,
                       uint64_t flags) {
  if (!call.callee)
    return effects.invoke(pointerRoutine(call.pointedFunction), arguments, flags);
  const FunctionDecl *callee = call.callee->getMostRecentDecl();
  const cf_effects onlyComputes{CF_EFFECT_TRUSTS, 0, 0, 0, CF_PLACE_ANYWHERE};
  const cf_effects *known = nullptr;
  if (!call.isVirtual && isAnalysed(callee) && !callee->isWeak()) {
    const Effects *body = ofBody(callee);
    known = body && body->callees.empty() ? &body->own : nullptr;
  } else if (callee->hasAttr<ConstAttr>()) {
    known = &onlyComputes;
  }
  if (!known)
    return effects.invoke(
        routineName(call.isVirtual ? CF_ROUTINE_VIRTUAL : CF_ROUTINE_FUNCTION, callee), arguments,
        flags);
  const Places none = 0;
  cf_add_callee(&effects.own, known, flags, arguments.empty() ? &none : arguments.data(),
                arguments.size());
}

void Routines::addUnwrittenCall(Effects &effects, const Invocation &call, Places object,
                                Places arguments) {
  if (isLibrary(call.callee)) {
    effects.own.writes |= object;
    effects.own.reads |= arguments;
    return addLibraryWork(effects, call, object, object | arguments);
  }
  size_t count = call.arguments.size();
  if (call.callee)
    count = call.callee->getNumParams() + hasThis(call.callee);
  else if (const auto *type = call.pointedFunction.isNull()
                                  ? nullptr
                                  : call.pointedFunction->getAs<FunctionProtoType>())
    count = type->getNumParams();
  SmallVector<Places> all(count, arguments);
  if (hasThis(call.callee))
    all[0] = isa<CXXConstructorDecl>(call.callee) ? 0 : object;
  addCall(effects, call, all);
}

void Routines::addHiddenWork(Effects &effects, const Invocation &call, Places changed) {
  cf_effects hidden = hiddenEffects(call);
  effects.own.flags |= hidden.flags;
  effects.own.writes |= hidden.writes;
  if (call.isVirtual)
    effects.invoke(routineName(CF_ROUTINE_VIRTUAL, call.callee), {changed});
  const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
  if (!method || !hidesContent(method->getParent()) || method->isConst() ||
      isa<CXXConstructorDecl>(method))
    return;
  effects.invoke(releaseRoutine(method->getParent()));
  // The object may have been made by unseen code.
  std::optional<Invocation> content = destructionOf(firstTypeArgument(method->getParent()), false);
  if (content && !isLibrary(content->callee))
    addCall(effects, *content, {0});
}

// The library destroys only what it may change, and may hand any argument to any other callee.
void Routines::addLibraryWork(Effects &effects, const Invocation &call, Places changed,
                              Places all) {
  addHiddenWork(effects, call, changed);
  if (call.callee->isExternC())
    return;
  for (const Invocation &inner : libraryCallees.of(call.callee))
    if (isLibrary(inner.callee))
      addHiddenWork(effects, inner, changed);
    else
      addUnwrittenCall(effects, inner,
                       isa_and_nonnull<CXXDestructorDecl>(inner.callee) ? changed : all, all);
}

uint64_t Routines::numberOf(RoutineName routine) {
  if (routine.first != CF_ROUTINE_FUNCTION && routine.first != CF_ROUTINE_VIRTUAL)
    return routine.second;
  const auto *function = reinterpret_cast<const FunctionDecl *>(routine.second);
  return facts.symbol(function);
}

void Routines::write(unsigned kind, uint64_t first, uint64_t second, const Effects &effects) {
  const cf_effects &own = effects.own;
  std::array<uint64_t, 7> operands{first,      second,      own.flags,  own.reads,
                                   own.writes, own.results, own.returns};
  if (kind == CF_FACT_STEP)
    facts.add(kind, operands);
  else
    facts.addWithoutPlace(kind, operands);
  for (const auto &[routine, callee] : effects.callees) {
    SmallVector<uint64_t> row{routine.first, numberOf(routine), callee.flags};
    llvm::append_range(row, callee.arguments);
    facts.addWithoutPlace(CF_FACT_INVOCATION, row);
    if (routine.first == CF_ROUTINE_FUNCTION || routine.first == CF_ROUTINE_VIRTUAL)
      want(reinterpret_cast<const FunctionDecl *>(routine.second));
  }
}

void Routines::write(RoutineName routine, const Effects &effects) {
  write(CF_FACT_ROUTINE, routine.first, numberOf(routine), effects);
}

void Routines::finish() {
  // The list grows as its routines are written.
  for (size_t index = 0; index < wanted.size(); index++) {
    const FunctionDecl *function = wanted[index];
    RoutineName name = routineName(CF_ROUTINE_FUNCTION, function);
    // The effects of a library's virtual function are already with its caller.
    if (isAnalysed(function))
      write(name, *ofBody(function));
    else if (isLibrary(function) || isPureVirtual(function) || function->isDefaulted())
      write(name, {});
  }
}

} // namespace cachefrag::pins
