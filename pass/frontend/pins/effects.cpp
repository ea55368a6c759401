#include "frontend/pins/effects.h"

#include "frontend/pins/walker.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// Deeper calls count as opaque.
constexpr unsigned MaxCallDepth = 32;

bool isGlobal(const ValueDecl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  return variable && variable->hasGlobalStorage();
}

bool isIndirect(QualType type) { return type->isReferenceType() || type->isPointerType(); }

// Library classes whose construction or destruction shows outside the object.
bool actsOnTheWorld(const RecordDecl *record) {
  return hasFragment(identifierOf(record), {"thread", "future", "promise", "fstream", "filebuf",
                                            "syncstream", "random_device", "_resource"}) ||
         hasWord(identifierOf(record), {"lock", "guard"});
}

// The object that a place lies in or is reached from: a variable, a field of `this`, `this` itself,
// or something else.
const Expr *rootOf(const Expr *place) {
  for (;;) {
    place = place->IgnoreParenCasts();
    const auto *member = dyn_cast<MemberExpr>(place);
    const auto *call = dyn_cast<CallExpr>(place);
    if (member && !isa<VarDecl>(member->getMemberDecl()) &&
        !(isa<FieldDecl>(member->getMemberDecl()) &&
          isa<CXXThisExpr>(member->getBase()->IgnoreParenCasts())))
      place = member->getBase();
    else if (const auto *unary = dyn_cast<UnaryOperator>(place))
      place = unary->getSubExpr();
    else if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(place))
      place = subscript->getBase();
    else if (const auto *opaque = dyn_cast<OpaqueValueExpr>(place);
             opaque && opaque->getSourceExpr())
      place = opaque->getSourceExpr();
    else if (isa<CXXMemberCallExpr>(place) && (place->isGLValue() || isIndirect(place->getType())))
      place = call->getCallee();
    else if (call && call->getNumArgs() && place->isGLValue()) // std::move, operator[]
      place = call->getArg(0);
    else
      return place;
  }
}

void addWrite(Effects &effects, const Expr *place) {
  const Expr *root = rootOf(place);
  if (isa<CXXThisExpr>(root))
    effects.writesThis = true;
  else if (const ValueDecl *variable = namedBy(root))
    effects.writes.insert(variable);
}

// `std::move(other.a)` and `std::move(other.b)` take different things.
bool movesOneField(const Expr *argument) {
  const Expr *place = argument->IgnoreParenCasts();
  if (const auto *call = dyn_cast<CallExpr>(place);
      call && call->getNumArgs() == 1 && call->isXValue())
    place = call->getArg(0)->IgnoreParenCasts();
  return isa<MemberExpr>(place) && isa<FieldDecl>(cast<MemberExpr>(place)->getMemberDecl());
}

bool mayBeWrittenThrough(QualType parameter) {
  return isIndirect(parameter) && !parameter->getPointeeType().isConstQualified() &&
         !parameter->getPointeeType()->isFunctionType();
}

// What a called function's body does, as its caller sees it.
void addBody(Effects &effects, const Effects &body, const Expr *object) {
  effects.isOpaque |= body.isOpaque;
  for (const ValueDecl *variable : body.reads)
    if (isGlobal(variable))
      effects.reads.insert(variable);
  bool writesObject = body.writesThis;
  for (const ValueDecl *variable : body.writes) {
    if (isGlobal(variable))
      effects.writes.insert(variable);
    writesObject |= isa<FieldDecl>(variable);
  }
  if (object && writesObject)
    addWrite(effects, object);
}

// `body` is null where the callee's is not known.
void addWrittenArguments(Effects &effects, const Call &call, const Effects *body) {
  const FunctionDecl *callee = call.callee;
  for (size_t index = 0; index < call.arguments.size(); index++) {
    const Expr *argument = call.arguments[index];
    const ParmVarDecl *parameter =
        callee && index < callee->getNumParams() ? callee->getParamDecl(index) : nullptr;
    if (!mayBeWrittenThrough(parameter ? parameter->getType() : argument->getType()) ||

        (body && parameter && !body->writes.contains(parameter)))
      continue;
    if (argument->isXValue() && movesOneField(argument))
      continue;
    addWrite(effects, argument);
  }
}

template <typename Test> bool anyTypeArgument(ArrayRef<TemplateArgument> arguments, Test test) {
  return llvm::any_of(arguments, [&](const TemplateArgument &argument) {
    if (argument.getKind() == TemplateArgument::Pack)
      return anyTypeArgument(argument.getPackAsArray(), test);
    return argument.getKind() == TemplateArgument::Type && test(argument.getAsType());
  });
}

} // namespace

bool Effects::conflictsWith(const Effects &other) const {
  auto disturbs = [](const Effects &writer, const Effects &reader) {
    auto isExposed = [](const ValueDecl *variable) {
      return isGlobal(variable) && !variable->getType().isConstQualified();
    };
    if (writer.isOpaque && (reader.isOpaque || llvm::any_of(reader.reads, isExposed)))
      return true;
    return llvm::any_of(writer.writes, [&](const ValueDecl *variable) {
      return reader.reads.contains(variable) || reader.writes.contains(variable);
    });
  };
  return disturbs(*this, other) || disturbs(other, *this);
}

const Effects &EffectFinder::ofBody(const FunctionDecl *function) {
  auto [entry, isNew] = bodies.try_emplace(function);
  if (!isNew)
    return entry->second;
  Effects effects;
  effects.isOpaque = ++callDepth > MaxCallDepth;
  if (!effects.isOpaque) {
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        addStatement(effects, initializer->getInit());
    addStatement(effects, function->getBody());
  }
  callDepth--;
  // A local pointer or reference may lead to whatever the function was given, and so may a field
  // that a constructor has just set.
  for (const ValueDecl *variable : Effects::Variables(effects.writes))
    if ((isa<VarDecl>(variable) || isa<CXXConstructorDecl>(function)) &&
        !isa<ParmVarDecl>(variable) && !isGlobal(variable) && isIndirect(variable->getType())) {
      effects.writesThis = true;
      effects.writes.insert(function->param_begin(), function->param_end());
    }
  return entry->second = std::move(effects);
}

bool EffectFinder::hasVisibleConstructor(QualType type) {
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(layouts.elementRecord(type));
  if (!record || layouts.isInSystemHeader(record))
    return record && actsOnTheWorld(record);
  return llvm::any_of(record->ctors(), [&](const CXXConstructorDecl *constructor) {
    if (constructor->isTrivial() || !constructor->isUsed())
      return false;
    const FunctionDecl *definition = constructor->getDefinition();
    if (!definition || !definition->hasBody())
      return true;
    const Effects &body = ofBody(definition);
    return body.isOpaque || llvm::any_of(body.writes, isGlobal);
  });
}

// The C++ library's functions change only what they are given; the C library's are opaque unless
// they are declared pure.
void EffectFinder::addLibraryCall(Effects &effects, const Call &call, const Expr *object) {
  const FunctionDecl *callee = call.callee;
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (callee->isExternC() || call.name == "now" || call.name == "async")
    effects.isOpaque |=
        call.role != Call::Copy && call.role != Call::Fill && call.role != Call::Compare &&
        !call.name.contains("dup") &&
        (!callee->getBuiltinID() ||
         hasFragment(call.name, {"print", "scan", "put", "get", "write", "read", "open"}));
  auto isVisible = [&](QualType type) { return hasVisibleConstructor(type); };
  if (isa<CXXConstructorDecl>(callee)) {
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(method->getParent());
    effects.isOpaque |=
        !call.arguments.empty() &&
        (actsOnTheWorld(method->getParent()) ||
         (instance && !call.arguments.front()->isXValue() && !hasWord(call.name, {"ptr"}) &&
          anyTypeArgument(instance->getTemplateArgs().asArray(), isVisible)));
  } else if (const TemplateArgumentList *arguments = callee->getTemplateSpecializationArgs();
             arguments && hasWord(call.name, {"make"})) {
    effects.isOpaque |= anyTypeArgument(arguments->asArray(), isVisible);
  }
  bool onlyLooks = hasWord(call.name, {"begin", "end", "data", "at", "front", "get", "find"}) ||
                   call.name == "back" || callee->getOverloadedOperator() == OO_Subscript;
  if (object && method && !method->isConst() && !onlyLooks)
    addWrite(effects, object);
  // Calling a std::function runs the user's code.
  effects.isOpaque |= method && callee->getOverloadedOperator() == OO_Call &&
                      identifierOf(method->getParent()).contains("function");
}

void EffectFinder::addCall(Effects &effects, const Call &call) {
  const FunctionDecl *callee = call.callee;
  if (callee &&
      (callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>() || callee->isNoReturn() ||
       callee->isTrivial()) &&
      callee->getOverloadedOperator() != OO_Equal)
    return;
  bool isLibrary = callee && layouts.isInSystemHeader(callee);
  if (call.role != Call::Seen && (call.allocates() || call.frees()) && isLibrary)
    return;
  const Expr *object = nullptr;
  if (const auto *method = dyn_cast<CXXMemberCallExpr>(call.expression))
    object = method->getImplicitObjectArgument();
  else if (isa<CXXOperatorCallExpr>(call.expression) && isa_and_nonnull<CXXMethodDecl>(callee))
    object = cast<CallExpr>(call.expression)->getArg(0);

  const Effects *body = call.role == Call::Seen ? &ofBody(callee) : nullptr;
  if (body) {
    addBody(effects, *body, object);
  } else if (isLibrary) {
    addLibraryCall(effects, call, object);
  } else {
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    effects.isOpaque |= !(method && method->isConst());
    if (object && method && !method->isConst())
      addWrite(effects, object);
  }

  if (!isLibrary || (call.name != "move" && call.name != "forward"))
    addWrittenArguments(effects, call, body);
}

void EffectFinder::addStatement(Effects &effects, const Stmt *statement) {
  SmallVector<const Stmt *> pending{statement};
  while (!pending.empty()) {
    const Stmt *inner = pending.pop_back_val();
    if (!inner || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(inner))
      continue;
    const auto *member = dyn_cast<MemberExpr>(inner);
    if (member && isa<FieldDecl>(member->getMemberDecl()) &&
        isa<CXXThisExpr>(member->getBase()->IgnoreParenCasts())) {
      effects.reads.insert(member->getMemberDecl());
      continue;
    }
    llvm::append_range(pending, inner->children());
    if (const auto *reference = dyn_cast<DeclRefExpr>(inner)) {
      if (isa<VarDecl>(reference->getDecl()))
        effects.reads.insert(reference->getDecl());
    } else if (const auto *binary = dyn_cast<BinaryOperator>(inner)) {
      if (binary->isAssignmentOp())
        addWrite(effects, binary->getLHS());
    } else if (const auto *unary = dyn_cast<UnaryOperator>(inner)) {
      if (unary->isIncrementDecrementOp())
        addWrite(effects, unary->getSubExpr());
    } else if (std::optional<Call> call = Call::of(inner, layouts)) {
      addCall(effects, *call);
    } else if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(inner)) {
      pending.push_back(initializer->getExpr());
    } else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(inner)) {
      pending.push_back(argument->getExpr());
    } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(inner)) {
      effects.isOpaque |= hasVisibleDestructor(deletion->getDestroyedType());
    } else {
      effects.usesThis |= isa<CXXThisExpr>(inner);
      effects.isOpaque |= isa<AsmStmt, AtomicExpr, VAArgExpr>(inner);
    }
  }
}

Effects EffectFinder::of(const Stmt *statement) {
  Effects effects;
  addStatement(effects, statement);
  return effects;
}

bool EffectFinder::hasVisibleDestructor(QualType type) {
  if (type.isNull())
    return false;
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(layouts.elementRecord(type));
  if (!record || record->hasTrivialDestructor())
    return false;
  if (auto [entry, isNew] = destructors.try_emplace(record, false); !isNew)
    return entry->second;

  bool isVisible = false;
  const CXXDestructorDecl *destructor = record->getDestructor();
  if (layouts.isInSystemHeader(record)) {
    // A container destroys its elements. An owner of a type that is not defined here, or with a
    // deleter that is not the library's, may do anything.
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
    isVisible =
        actsOnTheWorld(record) ||
        (instance && anyTypeArgument(instance->getTemplateArgs().asArray(), [&](QualType inner) {
           const RecordDecl *named = inner->getAsRecordDecl();
           bool isDeleter = identifierOf(record) == "unique_ptr" &&
                            inner != instance->getTemplateArgs()[0].getAsType() &&
                            !(named && layouts.isInSystemHeader(named));
           return isDeleter || hasVisibleDestructor(inner) ||
                  (named && !definitionOf(inner) && !layouts.isInSystemHeader(named));
         }));
    return destructors[record] = isVisible;
  }
  if (destructor && destructor->isVirtual() && !record->isEffectivelyFinal() &&
      record->isAbstract()) {
    isVisible = true;
  } else if (destructor && destructor->isUserProvided()) {
    const FunctionDecl *definition = destructor->getDefinition();
    const Effects *body = definition && definition->hasBody() ? &ofBody(definition) : nullptr;
    isVisible =
        !body || body->isOpaque || llvm::any_of(body->writes, [](const ValueDecl *variable) {
          return isGlobal(variable) || isIndirect(variable->getType());
        });
  }
  isVisible = isVisible || llvm::any_of(layouts.parts(record), [&](const Part &part) {
                return hasVisibleDestructor(part.type);
              });
  return destructors[record] = isVisible;
}

} // namespace cachefrag::old_pins
