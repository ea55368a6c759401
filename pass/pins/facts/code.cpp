#include "pins/facts/code.h"

#include "pins/facts/facts.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

class CodeFinder {
public:
  explicit CodeFinder(ASTContext &context) : context(context) {}

  UnitCode find() {
    list(context.getTranslationUnitDecl());
    while (!pending.empty())
      followReferences(pending.pop_back_val());
    return std::move(code);
  }

private:
  void list(const Decl *declaration) {
    if (!declaration || declaration->isInvalidDecl())
      return;
    if (!isa<TranslationUnitDecl, LinkageSpecDecl>(declaration) &&
        (isInSystemHeader(declaration) || !listed.insert(declaration).second))
      return;
    listInstances(declaration);
    if (const auto *friendship = dyn_cast<FriendDecl>(declaration))
      return list(friendship->getFriendDecl());
    if (declaration->isTemplated())
      return;
    code.declarations.push_back(declaration);
    // C++ calls much without naming it: destructors, virtual functions, conversions.
    if (isa<FunctionDecl, VarDecl>(declaration) && !isLocal(declaration) &&
        ((context.getLangOpts().CPlusPlus && declaration->isUsed()) || isVirtual(declaration) ||
         context.DeclMustBeEmitted(declaration)))
      reach(declaration);
    if (const auto *scope = dyn_cast<DeclContext>(declaration))
      for (const Decl *inner : scope->decls())
        list(inner);
  }

  static bool isLocal(const Decl *declaration) {
    const auto *variable = dyn_cast<VarDecl>(declaration);
    return variable && !variable->isFileVarDecl();
  }

  static bool isVirtual(const Decl *declaration) {
    const auto *method = dyn_cast<CXXMethodDecl>(declaration);
    return method && method->isVirtual();
  }

  void listInstances(const Decl *declaration) {
    // The template that the user specialises may be a library's, as std::hash is.
    if (const auto *partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(declaration))
      declaration = partial->getSpecializedTemplate();
    if (const auto *classes = dyn_cast<ClassTemplateDecl>(declaration)) {
      for (const auto *instance : classes->specializations())
        list(instance->getDefinition());
    } else if (const auto *functions = dyn_cast<FunctionTemplateDecl>(declaration)) {
      for (const FunctionDecl *instance : functions->specializations())
        list(instance->getDefinition());
    } else if (const auto *variables = dyn_cast<VarTemplateDecl>(declaration)) {
      for (const auto *instance : variables->specializations())
        list(instance);
    }
  }

  void reach(const Decl *declaration) {
    const Decl *definition = nullptr;
    if (const auto *function = dyn_cast_or_null<FunctionDecl>(declaration)) {
      const FunctionDecl *withBody = nullptr;
      definition = function->hasBody(withBody) ? withBody : nullptr;
    } else if (const auto *variable = dyn_cast_or_null<VarDecl>(declaration);
               variable && variable->isFileVarDecl()) {
      definition = variable->getInitializingDeclaration();
    }
    if (definition && !definition->isTemplated() && !definition->isInvalidDecl() &&
        reached.insert(definition).second)
      pending.push_back(definition);
  }

  void followReferences(const Decl *declaration) {
    auto follow = [&](const Stmt *statement) {
      if (const auto *reference = dyn_cast<DeclRefExpr>(statement))
        reach(reference->getDecl());
      else if (const auto *member = dyn_cast<MemberExpr>(statement))
        reach(member->getMemberDecl());
      else if (const auto *construction = dyn_cast<CXXConstructExpr>(statement))
        reachClass(construction->getConstructor());
      else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(statement))
        reachClass(inherited->getConstructor());
      else if (const auto *allocation = dyn_cast<CXXNewExpr>(statement))
        reach(allocation->getOperatorNew());
      else if (const auto *lambda = dyn_cast<LambdaExpr>(statement))
        list(lambda->getLambdaClass());
      else if (const auto *declarations = dyn_cast<DeclStmt>(statement))
        for (const Decl *variable : declarations->decls())
          if (const auto *cleanup = variable->getAttr<CleanupAttr>())
            reach(cleanup->getFunctionDecl());
      return true;
    };
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
      if (isAnalysed(function))
        code.functions.push_back(function);
      else if (function->isTemplateInstantiation())
        code.standardFunctions.push_back(function);
      else
        return;
      forEachWithin(function, follow);
    } else if (const auto *variable = cast<VarDecl>(declaration);
               variable->getInit() && !isInStandardLibrary(variable)) {
      code.globals.push_back(variable);
      forEachWithin(variable->getInit(), follow);
    }
  }

  // Whoever builds an object may also destroy it, and call its virtual functions.
  void reachClass(const CXXConstructorDecl *constructor) {
    if (reached.contains(constructor))
      return;
    reach(constructor);
    for (const CXXMethodDecl *method : constructor->getParent()->methods())
      if (method->isVirtual() || isa<CXXDestructorDecl>(method))
        reach(method);
  }

  ASTContext &context;
  UnitCode code;
  llvm::DenseSet<const Decl *> listed, reached;
  SmallVector<const Decl *> pending;
};

} // namespace

UnitCode findCode(ASTContext &context) { return CodeFinder(context).find(); }

// Without recursion, since generated code nests deeply.
void forEachWithin(const Stmt *root, llvm::function_ref<bool(const Stmt *)> visit) {
  SmallVector<const Stmt *, 32> pending{root};
  while (!pending.empty()) {
    const Stmt *statement = pending.pop_back_val();
    if (!statement || !visit(statement))
      continue;
    size_t first = pending.size();
    if (const auto *lambda = dyn_cast<LambdaExpr>(statement))
      llvm::append_range(pending, lambda->capture_inits());
    else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement))
      pending.push_back(argument->getExpr());
    else if (const auto *value = dyn_cast<CXXDefaultInitExpr>(statement))
      pending.push_back(value->getExpr());
    else if (const auto *outlined = dyn_cast<CapturedStmt>(statement))
      pending.push_back(outlined->getCapturedStmt());
    else if (const auto *block = dyn_cast<BlockExpr>(statement))
      pending.push_back(block->getBody());
    else
      llvm::append_range(pending, statement->children());
    std::reverse(pending.begin() + first, pending.end());
  }
}

void forEachWithin(const FunctionDecl *function, llvm::function_ref<bool(const Stmt *)> visit) {
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      forEachWithin(initializer->getInit(), visit);
  forEachWithin(function->getBody(), visit);
}

bool mentions(const Stmt *expression, llvm::function_ref<bool(const Stmt *)> test) {
  bool isFound = false;
  forEachWithin(expression, [&](const Stmt *part) { return !(isFound = isFound || test(part)); });
  return isFound;
}

void forEachInitializedField(const Expr *list,
                             llvm::function_ref<void(const FieldDecl *, const Expr *)> visit) {
  const RecordDecl *record = definitionOf(list->getType());
  const auto *braces = dyn_cast<InitListExpr>(list);
  if (!record || (braces && (!braces->isSemanticForm() || braces->isTransparent())))
    return;
  SmallVector<const Stmt *> values(list->children());
  const FieldDecl *chosen = braces ? braces->getInitializedFieldInUnion() : nullptr;
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  unsigned index = derived ? derived->getNumBases() : 0;
  for (const FieldDecl *field : record->fields())
    if ((!field->isBitField() || field->getIdentifier()) && (!chosen || field == chosen) &&
        index < values.size())
      if (const Stmt *value = values[index++])
        visit(field, cast<Expr>(value));
}

} // namespace cachefrag::pins
