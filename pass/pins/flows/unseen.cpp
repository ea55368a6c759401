#include "pins/flows/unseen.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

const Type *innermostType(QualType type) {
  const Type *core = type.getNonReferenceType().getTypePtr();
  while (core != core->getPointeeOrArrayElementType())
    core = core->getPointeeOrArrayElementType();
  return core;
}

} // namespace

void Unseen::addHanded(llvm::function_ref<uint32_t()> symbol, QualType type, bool onlyIfComplete,
                       unsigned flags) {
  const Type *core = innermostType(type);
  // A callback's arguments come from the code that calls it.
  if (const auto *callback = core->getAs<FunctionType>())
    for (QualType parameter : parametersOf(callback))
      addHanded(symbol, parameter, onlyIfComplete, flags);
  const RecordDecl *record = core->getAsRecordDecl();
  if (!record || isInSystemHeader(record) || (onlyIfComplete && !record->getDefinition()) ||
      !handed.insert({symbol(), record->getCanonicalDecl()}).second)
    return;
  facts.at(nodes.location);
  flags |= flags && record->getDefinition() ? CF_HANDED_COMPLETE : 0;
  facts.add(CF_FACT_HANDED, {symbol(), facts.typeByName(record), flags});
}

void Unseen::addHanded(const FunctionDecl *callee, QualType type, unsigned flags) {
  if (!type.isNull())
    addHanded([&] { return facts.symbol(callee); }, type, /*onlyIfComplete=*/false, flags);
}

void Unseen::addDefinition(const FunctionDecl *function) {
  if (!isCDefinition(function))
    return;
  for (const ParmVarDecl *parameter : function->parameters())
    addHanded(function, parameter->getType(), CF_HANDED_AS_DEFINED);
  addHanded(function, function->getReturnType(), CF_HANDED_AS_DEFINED);
}

void Unseen::addVariable(const VarDecl *variable) {
  QualType type = variable->getType();
  if (!variable->hasGlobalStorage() || variable->isStaticLocal() ||
      !variable->isExternallyVisible() || isInSystemHeader(variable) ||
      !known.insert({variable->getCanonicalDecl(), 0}).second)
    return;
  bool isData = carrierOf(context, type).isPointer() && !innermostType(type)->isRecordType();
  if (!isData && !innermostType(type)->isRecordType())
    return;
  if (variable->hasDefinition() != VarDecl::DeclarationOnly || variable->getAnyInitializer()) {
    facts.symbol(facts.key(variable), CF_SYMBOL_DEFINED, {});
    return;
  }
  uint32_t symbol = facts.symbol(facts.key(variable), 0,
                                 "the definition of " + variable->getQualifiedNameAsString());
  addHanded([&] { return symbol; }, type, /*onlyIfComplete=*/false);
  if (isData)
    nodes.call(symbol, {nodes.of(variable)});
}

// Such a function is taken to be the program's own if it ever turns one of that type into data.
// A host that does not know a struct's fields gives its plugins only a handle.
void Unseen::addFunctionAsData(const FunctionType *type, bool isDefined) {
  if (!known.insert({type, isDefined}).second)
    return;
  std::string signature = signatureOf(context, type);
  uint32_t symbol =
      facts.symbol(FactWriter::key("data " + signature), isDefined ? CF_SYMBOL_DEFINED : 0,
                   isDefined ? "" : "a function whose address came as data");
  if (isDefined)
    return;
  SmallVector<Node> arguments;
  for (QualType parameter : parametersOf(type)) {
    addHanded([&] { return symbol; }, parameter, /*onlyIfComplete=*/true);
    arguments.push_back(carrierOf(context, parameter).isUntyped()
                            ? nodes.sharedSlot(signature + Twine(arguments.size()))
                            : 0);
  }
  addHanded([&] { return symbol; }, type->getReturnType(), /*onlyIfComplete=*/true);
  nodes.call(symbol, arguments);
}

void Unseen::addCast(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  const FunctionType *from = functionBehind(operand->getType());
  const FunctionType *to = functionBehind(cast->getType());
  if (from && !to)
    return addFunctionAsData(from, /*isDefined=*/true);
  // Constants such as SIG_IGN are never called.
  if (to && !from && !operand->isEvaluatable(context))
    return addFunctionAsData(to, /*isDefined=*/false);
  // `*(void **)&function = dlsym(...)`, or the same with memcpy.
  const auto *address = dyn_cast<UnaryOperator>(operand->IgnoreParens());
  if (!from && address && address->getOpcode() == UO_AddrOf)
    if (const FunctionType *held = functionBehind(address->getSubExpr()->getType()))
      addFunctionAsData(held, /*isDefined=*/false);
}

} // namespace cachefrag::pins
