#include "parse/collect_facts.h"

#include "parse/lists.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cachefrag {
namespace {

// Only collects: a list can be read once every wanted struct is known.
class NodeCollector : public RecursiveASTVisitor<NodeCollector> {
public:
  std::vector<const RecordDecl *> records;
  std::vector<const TypedefNameDecl *> typedefs;
  std::vector<const CXXConstructorDecl *> constructors;
  llvm::SetVector<const InitListExpr *> braces;
  llvm::SetVector<const CXXParenListInitExpr *> parentheses;
  std::vector<std::pair<QualType, const InitListExpr *>> unresolved;

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  // NOLINTBEGIN(readability-identifier-naming): the names are those that Clang calls.
  bool TraverseDecl(Decl *declaration) {
    const auto *function = dyn_cast_or_null<FunctionDecl>(declaration);
    llvm::SaveAndRestore<QualType> restore(returnType,
                                           function ? function->getReturnType() : returnType);
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseInitListExpr(InitListExpr *list) {
    if (!list->isSemanticForm())
      list = list->getSemanticForm();
    if (braces.insert(list))
      for (Stmt *value : list->children())
        TraverseStmt(value);
    return true;
  }

  bool VisitRecordDecl(const RecordDecl *record) { return add(records, record); }
  bool VisitTypedefNameDecl(const TypedefNameDecl *name) { return add(typedefs, name); }
  bool VisitCXXConstructorDecl(const CXXConstructorDecl *made) { return add(constructors, made); }

  bool VisitCXXParenListInitExpr(const CXXParenListInitExpr *list) {
    parentheses.insert(list);
    return true;
  }

  bool VisitVarDecl(const VarDecl *variable) {
    return addUnresolved(variable->getType(), variable->getInit());
  }

  bool VisitReturnStmt(const ReturnStmt *statement) {
    return addUnresolved(returnType, statement->getRetValue());
  }

  bool VisitCXXUnresolvedConstructExpr(const CXXUnresolvedConstructExpr *construction) {
    return !construction->isListInitialization() ||
           addUnresolved(construction->getTypeAsWritten(), construction->getArg(0));
  }
  // NOLINTEND(readability-identifier-naming)

private:
  template <typename Node> static bool add(std::vector<const Node *> &nodes, const Node *node) {
    nodes.push_back(node);
    return true;
  }

  bool addUnresolved(QualType type, const Expr *value) {
    const auto *list = dyn_cast_or_null<InitListExpr>(value);
    if (list && !type.isNull() && list->getType()->isVoidType())
      unresolved.emplace_back(type.getNonReferenceType(), list);
    return true;
  }

  QualType returnType;
};

} // namespace

void collectFacts(ASTContext &context, const WantedStructs &wanted, Locator &locator,
                  UnitFacts &facts) {
  NodeCollector found;
  found.TraverseDecl(context.getTranslationUnitDecl());

  Definitions definitions(locator, facts);
  for (const RecordDecl *record : found.records)
    definitions.consider(record, wanted);
  for (const TypedefNameDecl *name : found.typedefs)
    if (Layout *layout = definitions.find(name->getUnderlyingType()->getAsRecordDecl());
        layout && name->getDeclContext()->getRedeclContext()->isFileContext())
      layout->aliases.insert(name->getNameAsString());
  if (!facts.isParsed)
    return;

  ListReader reader(context, locator, definitions, facts);
  for (const InitListExpr *list : found.braces)
    if (!list->getType()->isVoidType() && !list->getType()->isDependentType())
      reader.readBraces(list);
  for (const CXXParenListInitExpr *list : found.parentheses)
    reader.readParentheses(list);
  for (const CXXConstructorDecl *constructor : found.constructors)
    reader.readConstructor(constructor);
  for (auto [type, list] : found.unresolved)
    reader.readUnresolved(type, list);
  if (wanted.readUses)
    facts.uses = wanted.readUses(context, locator, definitions);
}

} // namespace cachefrag
