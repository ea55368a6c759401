#include "frontend/pins/walker.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace cachefrag::old_pins {

const Stmt *Position::parent(const Stmt *&child, bool skipCasts) const {
  auto own = std::find(path.rbegin(), path.rend(), child);
  assert(own != path.rend());
  for (const Stmt *candidate : llvm::make_range(std::next(own), path.rend())) {
    if (!isa<ParenExpr, FullExpr>(candidate) && !(skipCasts && isa<CastExpr>(candidate)))
      return candidate;
    child = candidate;
  }
  return nullptr;
}

const ValueDecl *namedBy(const Expr *expression) {
  expression = expression->IgnoreParenCasts();
  if (const auto *reference = dyn_cast<DeclRefExpr>(expression))
    return reference->getDecl();
  if (const auto *member = dyn_cast<MemberExpr>(expression))
    return member->getMemberDecl();
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  return unary && unary->getOpcode() == UO_Deref ? namedBy(unary->getSubExpr()) : nullptr;
}

const ValueDecl *assignee(const Stmt *parent, const Stmt *child) {
  if (const auto *declarations = dyn_cast_or_null<DeclStmt>(parent))
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration);
          variable && variable->getInit() == child)
        return variable;
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(parent);
  if (assignment && assignment->getOpcode() == BO_Assign && assignment->getRHS() == child)
    return namedBy(assignment->getLHS());
  return nullptr;
}

bool anyWithin(const Stmt *root, llvm::function_ref<bool(const Stmt *)> test) {
  SmallVector<const Stmt *> pending{root};
  while (!pending.empty())
    if (const Stmt *statement = pending.pop_back_val()) {
      if (test(statement))
        return true;
      size_t first = pending.size();
      llvm::append_range(pending, statement->children());
      std::reverse(pending.begin() + first, pending.end());
    }
  return false;
}

void forEachInitializedField(const InitListExpr *list,
                             llvm::function_ref<void(const FieldDecl *, const Expr *)> visit) {
  const RecordDecl *record = definitionOf(list->getType());
  if (!record || list->getNumInits() == 0 || !list->isSemanticForm() || list->isTransparent())
    return;
  if (const FieldDecl *chosen = list->getInitializedFieldInUnion())
    return visit(chosen, list->getInit(0));
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  unsigned index = derived ? derived->getNumBases() : 0;
  for (const FieldDecl *field : record->fields())
    if ((!field->isBitField() || field->getIdentifier()) && index < list->getNumInits())
      if (const Expr *value = list->getInit(index++))
        visit(field, value);
}

void Walker::walk(const Decl *declaration) {
  if (!declaration || declaration->isInvalidDecl())
    return;
  if (!isa<TranslationUnitDecl, LinkageSpecDecl>(declaration) &&
      (layouts.isInSystemHeader(declaration) || !walked.insert(declaration).second))
    return;
  walkInstantiations(declaration);
  if (const auto *friendship = dyn_cast<FriendDecl>(declaration))
    return walk(friendship->getFriendDecl());
  if (declaration->isTemplated())
    return;
  visitDeclaration(declaration);
  walkExpressionsOf(declaration);
  // A function's own declarations are reached through its statements.
  if (const auto *scope = dyn_cast<DeclContext>(declaration); scope && !scope->isFunctionOrMethod())
    for (const Decl *inner : scope->decls())
      walk(inner);
}

void Walker::walkInstantiations(const Decl *declaration) {
  // The template that the user specialises may be a library's, as std::hash is.
  if (const auto *partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(declaration))
    declaration = partial->getSpecializedTemplate();
  if (const auto *classes = dyn_cast<ClassTemplateDecl>(declaration)) {
    for (const auto *instance : classes->specializations())
      walk(instance->getDefinition());
  } else if (const auto *functions = dyn_cast<FunctionTemplateDecl>(declaration)) {
    for (const FunctionDecl *instance : functions->specializations())
      walk(instance->getDefinition());
  } else if (const auto *variables = dyn_cast<VarTemplateDecl>(declaration)) {
    for (const auto *instance : variables->specializations())
      walk(instance);
  }
}

void Walker::walkExpressionsOf(const Decl *declaration) {
  if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
    if (!function->doesThisDeclarationHaveABody())
      return;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        walkStatements(initializer->getInit(), function);
    walkStatements(function->getBody(), function);
  } else if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
    walkArrayBounds(variable->getTypeSourceInfo(), variable);
    if (!variable->isLocalVarDecl())
      walkStatements(variable->getInit(), variable);
  } else if (const auto *field = dyn_cast<FieldDecl>(declaration)) {
    walkArrayBounds(field->getTypeSourceInfo(), field);
    walkStatements(field->getBitWidth(), field);
    walkStatements(field->getInClassInitializer(), field);
  } else if (const auto *alias = dyn_cast<TypedefNameDecl>(declaration)) {
    walkArrayBounds(alias->getTypeSourceInfo(), alias);
  } else if (const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration)) {
    walkStatements(enumerator->getInitExpr(), enumerator);
  } else if (const auto *assertion = dyn_cast<StaticAssertDecl>(declaration)) {
    walkStatements(assertion->getAssertExpr(), assertion);
  }
}

void Walker::walkArrayBounds(const TypeSourceInfo *type, const Decl *owner) {
  if (type && type->getType()->isConstantArrayType())
    for (TypeLoc inner = type->getTypeLoc(); inner; inner = inner.getNextTypeLoc())
      if (auto array = inner.getAs<ConstantArrayTypeLoc>())
        walkStatements(array.getSizeExpr(), owner);
}

// Without recursion, since generated code nests deeply.
void Walker::walkStatements(const Stmt *root, const Decl *owner) {
  SmallVector<const Stmt *> path;
  SmallVector<std::pair<const Stmt *, size_t>> pending{{root, 0}};
  while (!pending.empty()) {
    auto [statement, depth] = pending.pop_back_val();
    if (!statement)
      continue;
    path.truncate(depth);
    path.push_back(statement);
    visitStatement(statement, {owner, path});

    size_t first = pending.size();
    if (const auto *lambda = dyn_cast<LambdaExpr>(statement)) {
      walk(lambda->getLambdaClass());
      for (const Expr *capture : lambda->capture_inits())
        pending.emplace_back(capture, depth + 1);
    } else {
      for (const Stmt *child : statement->children())
        pending.emplace_back(child, depth + 1);
    }
    std::reverse(pending.begin() + first, pending.end());

    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *declaration : declarations->decls())
        walk(declaration);
    else if (const auto *outlined = dyn_cast<CapturedStmt>(statement))
      pending.emplace_back(outlined->getCapturedStmt(), depth + 1);
    else if (const auto *block = dyn_cast<BlockExpr>(statement))
      pending.emplace_back(block->getBody(), depth + 1);
    else if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement);
             size && size->isArgumentType())
      walkArrayBounds(size->getArgumentTypeInfo(), owner);
  }
}

} // namespace cachefrag::old_pins
