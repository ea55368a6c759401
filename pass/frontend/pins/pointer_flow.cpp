#include "frontend/pins/pointer_flow.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// Returns false where the origin says nothing more.
bool applyChanges(Origin &origin, unsigned changes) {
  bool isTyped = origin.kind == Origin::Object || origin.kind == Origin::Member;
  if (changes & Displace && isTyped)
    origin.flags |= Origin::Displaced;
  if (isTyped && (changes & Leave || (changes & Settle && origin.has(Origin::Displaced))))
    origin = {Origin::Elsewhere};
  if (changes & Stride && origin.kind == Origin::Bytes && !origin.has(Origin::Given))
    return false;
  if (changes & Measure && origin.kind == Origin::Object)
    origin.flags |= Origin::Sized;
  if (changes & Store) {
    // A function that keeps or returns its argument is a container or an allocator, and what comes
    // out of one is what went in: following it would mix up all its users.
    if (origin.has(Origin::Passed) && !origin.has(Origin::Sized))
      return false;
    if (origin.kind != Origin::Object && origin.kind != Origin::Outside)
      return false;
    origin.flags |= Origin::Stored;
  }
  if (changes & Pass)
    origin.flags |= Origin::Passed;
  return true;
}

bool isLocal(const ValueDecl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  return variable && variable->isLocalVarDeclOrParm();
}

} // namespace

Pointer &Pointer::change(unsigned changes) {
  for (Origin origin : std::exchange(origins, {}))
    if (applyChanges(origin, changes))
      origins.push_back(origin);
  for (Source &source : sources)
    // A pointer that is typed first and displaced later walks over the object.
    source.changes = (changes & Displace && !(source.changes & Displace) ? source.changes & ~Settle
                                                                         : source.changes) |
                     changes;
  return *this;
}

Pointer &Pointer::add(const Pointer &other) {
  origins.append(other.origins);
  sources.append(other.sources);
  return *this;
}

PointerFlow::Node &PointerFlow::nodeOf(const ValueDecl *declaration) {
  Node *&node = nodesByDeclaration[declaration->getCanonicalDecl()];
  if (!node) {
    node = &nodes.emplace_back();
    node->isResult = isa<FunctionDecl>(declaration);
    node->isShared = !isLocal(declaration) && declaration->getType()->isPointerType();
  }
  return *node;
}

bool PointerFlow::addOrigin(Node &node, const Origin &origin) {
  const void *identity = origin.field;
  if (!identity && !origin.type.isNull())
    identity = origin.type.getCanonicalType().getTypePtr();
  if (!known.insert({&node, identity, origin.kind << BitsPerByte | origin.flags}).second)
    return false;
  node.origins.push_back(origin);
  pending.emplace_back(&node, origin);
  return true;
}

void PointerFlow::connect(const ValueDecl *target, Pointer value) {
  if (value.empty())
    return;
  Node &node = nodeOf(target);
  for (const Origin &origin : value.origins)
    addOrigin(node, origin);
  for (const Pointer::Source &source : value.sources) {
    Node &from = nodeOf(source.declaration);
    from.targets.push_back({&node, source.changes});
    node.sources.push_back({&from, source.changes});
  }
}

void PointerFlow::assign(const ValueDecl *target, const Expr *value) {
  if (target && value && isFollowed(layouts, target))
    connect(target, evaluatePointer(layouts, value).change(isLocal(target) ? 0 : Store));
}

void PointerFlow::visitDeclaration(const Decl *declaration) {
  if (const auto *variable = dyn_cast<VarDecl>(declaration))
    assign(variable, variable->getInit());
  else if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      assign(initializer->getAnyMember(), initializer->getInit());
}

// A comparison function gets the elements, and the key if there is one. Another callback gets the
// user data, if there is no doubt which argument that is.
void PointerFlow::connectCallback(const Call &call) {
  const FunctionDecl *callback = nullptr;
  SmallVector<const Expr *, 2> values;
  for (const Expr *argument : call.arguments)
    if (argument->getType()->isVoidPointerType())
      values.push_back(argument);
    else if (const auto *function = dyn_cast_or_null<FunctionDecl>(namedBy(argument)))
      callback = function->getDefinition();
  if (!callback || values.empty())
    return;
  SmallVector<const ParmVarDecl *, 2> parameters;
  llvm::copy_if(
      callback->parameters(), std::back_inserter(parameters),
      [](const ParmVarDecl *parameter) { return parameter->getType()->isVoidPointerType(); });
  if (hasFragment(call.name, {"sort"}))
    values = {values.front(), values.front()};
  else if (!hasFragment(call.name, {"bsearch", "lfind"}) &&
           (values.size() > 1 || parameters.size() > 1))
    return;
  for (auto [parameter, value] : llvm::zip(parameters, values))
    connect(parameter, evaluatePointer(layouts, value).change(Pass));
}

void PointerFlow::visitCall(const Call &call) {
  connectCallback(call);
  // A freed block comes back as an object of another type.
  if (!call.callee || !call.callee->hasBody() || layouts.isInSystemHeader(call.callee) ||
      (call.frees() && !call.suggestsBytes()))
    return;
  for (size_t index = 0; index < call.arguments.size() && index < call.callee->getNumParams();
       index++)
    if (const ParmVarDecl *parameter = call.callee->getParamDecl(index);
        isFollowed(layouts, parameter))
      connect(parameter, evaluateArgument(layouts, call, index).change(Pass));
}

void PointerFlow::visitStatement(const Stmt *statement, const Position &position) {
  auto step = [&](const Expr *operand) {
    const ValueDecl *variable = namedBy(operand);
    if (variable && operand->getType()->isPointerType() && isFollowed(layouts, variable))
      connect(variable, evaluatePointer(layouts, cast<Expr>(statement)));
  };
  if (const auto *binary = dyn_cast<BinaryOperator>(statement)) {
    if (binary->getOpcode() == BO_Assign &&
        isa<DeclRefExpr, MemberExpr>(binary->getLHS()->IgnoreParens()))
      assign(namedBy(binary->getLHS()), binary->getRHS());
    else if (binary->isCompoundAssignmentOp())
      step(binary->getLHS());
  } else if (const auto *unary = dyn_cast<UnaryOperator>(statement)) {
    if (unary->isIncrementDecrementOp())
      step(unary->getSubExpr());
  } else if (const auto *result = dyn_cast<ReturnStmt>(statement)) {
    assign(dyn_cast<FunctionDecl>(position.owner), result->getRetValue());
  } else if (const auto *list = dyn_cast<InitListExpr>(statement)) {
    forEachInitializedField(
        list, [&](const FieldDecl *field, const Expr *value) { assign(field, value); });
  }
}

void PointerFlow::markBuffers(const Pointer &pointer, const Origin &origin) {
  for (const Pointer::Source &source : pointer.sources)
    marks.emplace_back(&nodeOf(source.declaration), origin);
}

void PointerFlow::solve() {
  // Marks go back to the buffer, but not into the allocator that made it, nor to the header or the
  // pool around it.
  while (!marks.empty()) {
    auto [node, origin] = marks.back();
    marks.pop_back();
    if (node->isShared)
      origin.flags |= Origin::Stored;
    if (node->isResult || !addOrigin(*node, origin))
      continue;
    for (const Edge &edge : node->sources)
      if (origin.kind == Origin::Outside || !(edge.changes & (Store | Leave | Stride)))
        marks.emplace_back(edge.node, origin);
  }
  for (; !pending.empty(); pending.pop_front()) {
    const auto &[node, origin] = pending.front();
    for (const Edge &edge : node->targets)
      if (Origin moved = origin; applyChanges(moved, edge.changes))
        addOrigin(*edge.node, moved);
  }
}

SmallVector<Origin> PointerFlow::originsOf(const Pointer &pointer) const {
  SmallVector<Origin> origins(pointer.origins.begin(), pointer.origins.end());
  for (const Pointer::Source &source : pointer.sources)
    if (const Node *node = nodesByDeclaration.lookup(source.declaration->getCanonicalDecl()))
      for (Origin origin : node->origins)
        if (applyChanges(origin, source.changes))
          origins.push_back(origin);
  // What a field or a global once held is weak evidence, too weak against a struct with pointers.
  llvm::erase_if(origins, [&](const Origin &origin) {
    return origin.kind == Origin::Object && origin.has(Origin::Stored) &&
           !origin.has(Origin::Sized) && layouts.holdsPointers(origin.type);
  });
  return origins;
}

} // namespace cachefrag::old_pins
