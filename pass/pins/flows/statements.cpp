// The part of Expressions that walks a body, and knows its statements.
#include "pins/flows/expressions.h"

#include "pins/facts/code.h"
#include "records/clang_versions.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

bool isListOfBytes(const Stmt *statement) {
  const auto *list = dyn_cast<InitListExpr>(statement);
  return list && list->getNumInits() > 1 && list->getType()->isArrayType() &&
         isByte(list->getType()->getAsArrayTypeUnsafe()->getElementType());
}

} // namespace

void Expressions::addFunction(const FunctionDecl *definition) {
  function = definition;
  nodes.location = function->getLocation();
  unseen.addDefinition(function);
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  if (method && method->getParent()->isLambda() && method->getOverloadedOperator() == OO_Call) {
    nodes.startInitializers();
    calls.connect(function->getType()->castAs<FunctionType>(), function);
  }
  result = nodes.startFunction(function);
  conversions.startFunction(function);
  places.startFunction(function);
  if (function->isVariadic())
    nodes.flow({{nodes.variadicArguments()}}, nodes.sharedSlot("..."));
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      walk(initializer->getInit());
      if (const FieldDecl *field = initializer->getAnyMember())
        places.initialize(field, valueOf(initializer->getInit()));
    }
  walk(function->getBody());
  meanings.clear();
}

void Expressions::addGlobal(const VarDecl *variable) {
  function = nullptr;
  nodes.startInitializers();
  conversions.startFunction(nullptr);
  places.startFunction(nullptr);
  walk(variable->getInit());
  initialize(variable);
  meanings.clear();
}

void Expressions::initialize(const VarDecl *variable) {
  const Expr *value = variable->getInit();
  if (!value)
    return;
  places.initialize(variable, valueOf(value));
  // Data that is spelt out in the source has today's layout for good.
  const auto *list = dyn_cast<InitListExpr>(value->IgnoreImplicit());
  Carrier carrier = carrierOf(context, variable->getType());
  bool isFilledArray = variable->getType()->isArrayType() &&
                       (carrier.kind == Carrier::ToBytes || (carrier.kind == Carrier::ToScalars &&
                                                             !carrier.pointee->isPointerType())) &&
                       (list ? list->getNumInits() > 1 : variable->getType().isConstQualified());
  if (isFilledArray || (carrier.kind == Carrier::Container && mentions(value, isListOfBytes))) {
    nodes.location = variable->getLocation();
    nodes.use({{nodes.of(variable)}}, {CF_BYTES_MAPPED, "an array's initialiser"});
  }
}

// The compiler calls a variable's cleanup function with its address.
void Expressions::addCleanup(const VarDecl *variable) {
  const auto *cleanup = variable->getAttr<CleanupAttr>();
  if (!cleanup)
    return;
  const FunctionDecl *callee = cleanup->getFunctionDecl();
  QualType taken = callee->getParamDecl(0)->getType();
  Operand address{places.address(places.of(variable), variable->getType(), /*isPlain=*/false),
                  context.getPointerType(variable->getType().getNonReferenceType())};
  calls.direct(
      {callee, {{conversions.convert(address, taken), taken}}, {}, callee->getReturnType()});
}

// Assembly that only prefetches, or that has no instructions, learns nothing from an address.
void Expressions::addAssembly(const GCCAsmStmt *assembly) {
  std::string code = assemblyText(assembly);
  StringRef text = StringRef(code).trim();
  if (text.empty() || (text.take_front(8) == "prefetch" && text.find_first_of(";\n") == text.npos))
    return;
  for (const Stmt *child : assembly->children()) {
    const auto *operand = cast<Expr>(child);
    QualType type = operand->getType();
    Value value =
        operand->isGLValue() ? places.load(meaningOf(operand).place, type) : valueOf(operand);
    if (operand->isGLValue() && type->isRecordType())
      type = context.getPointerType(type);
    nodes.use(conversions.erase({value, type, operand}), {CF_BYTES_UNSEEN, "inline assembly"});
  }
}

void Expressions::finishStatement(const Stmt *statement) {
  if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
        initialize(variable);
        addCleanup(variable);
      }
  } else if (const auto *leaving = dyn_cast<ReturnStmt>(statement)) {
    if (leaving->getRetValue())
      nodes.flow(valueOf(leaving->getRetValue()), result);
  } else if (const auto *assembly = dyn_cast<GCCAsmStmt>(statement)) {
    addAssembly(assembly);
  } else if (places.isInLoop(statement)) {
    Value bounds;
    const Stmt *condition = isa<ForStmt>(statement)     ? cast<ForStmt>(statement)->getCond()
                            : isa<WhileStmt>(statement) ? cast<WhileStmt>(statement)->getCond()
                                                        : cast<DoStmt>(statement)->getCond();
    mentions(condition, [&](const Stmt *part) {
      if (isa<Expr>(part) && cast<Expr>(part)->getType()->isIntegerType())
        addSources(bounds, meaningOf(part).value);
      return false;
    });
    places.leaveLoop(statement, bounds);
  }
}

// The parts that are evaluated.
void Expressions::addChildren(const Stmt *statement, SmallVectorImpl<const Stmt *> &out) {
  if (const auto *lambda = dyn_cast<LambdaExpr>(statement)) {
    for (const LambdaCapture &capture : lambda->captures())
      if (lambda->isInitCapture(&capture))
        out.push_back(cast<VarDecl>(capture.getCapturedVar())->getInit());
  } else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement)) {
    out.push_back(argument->getExpr());
  } else if (const auto *value = dyn_cast<CXXDefaultInitExpr>(statement)) {
    out.push_back(value->getExpr());
  } else if (const auto *outlined = dyn_cast<CapturedStmt>(statement)) {
    out.push_back(outlined->getCapturedStmt());
  } else if (const auto *block = dyn_cast<BlockExpr>(statement)) {
    out.push_back(block->getBody());
  } else if (const auto *selection = dyn_cast<GenericSelectionExpr>(statement)) {
    out.push_back(selection->getResultExpr());
  } else if (const auto *reference = dyn_cast<DeclRefExpr>(statement)) {
    // An enumerator may hold a size or an offset.
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(reference->getDecl());
        enumerator && enumerator->getInitExpr() &&
        meanings.try_emplace(enumerator->getInitExpr()).second)
      out.push_back(enumerator->getInitExpr());
  } else if (!isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXTypeidExpr>(statement)) {
    llvm::append_range(out, statement->children());
  }
}

// Without recursion, since generated code nests deeply.
void Expressions::walk(const Stmt *root) {
  SmallVector<const Stmt *, 32> pending{root};
  SmallVector<size_t, 32> pendingBelow; // for each statement of the path
  while (!pending.empty() || !path.empty()) {
    if (!path.empty() && pendingBelow.back() == pending.size()) {
      const Stmt *statement = path.pop_back_val();
      pendingBelow.pop_back();
      if (const auto *expression = dyn_cast<Expr>(statement)) {
        Meaning meaning = evaluate(expression);
        if (!meaning.value.empty() || meaning.place.named || !meaning.place.pointer.empty())
          meanings[expression] = std::move(meaning);
      } else {
        nodes.location = statement->getBeginLoc();
        finishStatement(statement);
      }
    } else if (const Stmt *statement = pending.pop_back_val()) {
      if (std::optional<Loop> loop = loopOf(context, statement))
        places.enterLoop(std::move(*loop));
      path.push_back(statement);
      pendingBelow.push_back(pending.size());
      addChildren(statement, pending);
      std::reverse(pending.begin() + pendingBelow.back(), pending.end());
    }
  }
}

const Expressions::Meaning &Expressions::meaningOf(const Stmt *statement) const {
  static const Meaning nothing;
  auto known = meanings.find(statement);
  return known == meanings.end() ? nothing : known->second;
}

const Stmt *Expressions::parent(bool skipsCasts) const {
  for (const Stmt *statement : llvm::reverse(path))
    if (!isa<ParenExpr, FullExpr>(statement) && !(skipsCasts && isa<CastExpr>(statement)))
      return statement;
  return nullptr;
}

} // namespace cachefrag::pins
