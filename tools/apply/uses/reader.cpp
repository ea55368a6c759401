// Walks one unit for its uses.
#include "uses/calls.h"
#include "uses/field_uses.h"
#include "uses/objects.h"
#include "uses/origins.h"
#include "uses/traits.h"
#include "uses/wrappers.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cachefrag {
namespace {

class Walker : public RecursiveASTVisitor<Walker> {
public:
  explicit Walker(UseContext &context) : context(context) {}

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  bool dataTraverseStmtPre(Stmt *node) {
    context.path.push_back(node);
    return true;
  }

  bool dataTraverseStmtPost(Stmt * /*node*/) {
    context.path.pop_back();
    return true;
  }

  // NOLINTBEGIN(readability-identifier-naming): the names are those that Clang calls.
  bool TraverseDecl(Decl *declaration) {
    if (!declaration || declaration->isInvalidDecl())
      return true;
    bool isOutermost = !context.outermost &&
                       !isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(declaration);
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    llvm::SaveAndRestore<const Decl *> outermost(context.outermost,
                                                 isOutermost ? declaration : context.outermost);
    llvm::SaveAndRestore<const FunctionDecl *> current(context.function,
                                                       function ? function : context.function);
    RecursiveASTVisitor::TraverseDecl(declaration);
    if (function && !current.get())
      finishScope(function);
    return true;
  }

  bool VisitDecl(const Decl *declaration) {
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
      readWrapper(context, function);
      readResultOrigin(context, function);
      readDefinition(function);
    }
    if (context.subjects.empty())
      return true;
    readObjects(context, declaration);
    readFieldUses(context, declaration);
    readTraits(context, declaration);
    readHandle(declaration);
    return true;
  }

  bool VisitExpr(const Expr *expression) {
    if (expression->getType().isNull())
      return true;
    // A unit without the structs may mean another type by a call that is to be rewritten.
    if (const auto *call = dyn_cast<CallExpr>(expression))
      readCall(context, call);
    if (context.subjects.empty())
      return true;
    if (const auto *text = dyn_cast<clang::StringLiteral>(expression))
      readQuotation(text);
    readObjects(context, expression);
    readFieldUses(context, expression);
    readTraits(context, expression);
    if (const Subject *subject = context.reachedFrom(expression->getType());
        subject && context.function)
      variables[subject];
    return true;
  }

  bool VisitTagTypeLoc(TagTypeLoc written) {
    readFieldUses(context, written);
    return true;
  }

  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc written) {
    readTraits(context, written);
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

private:
  void readDefinition(const FunctionDecl *function) {
    if (!context.isOnlyDefinition(function))
      return;
    bool canBeOverloaded = !function->isExternC() && !function->isMain();
    context.unit.definedFunctions.insert(
        function->getQualifiedNameAsString() +
        (canBeOverloaded ? " " + function->getType().getCanonicalType().getAsString() : ""));
  }

  void readHandle(const Decl *declaration) {
    const auto *named = dyn_cast<NamedDecl>(declaration);
    QualType type;
    if (const auto *value = dyn_cast<ValueDecl>(declaration))
      type = value->getType();
    else if (const auto *alias = dyn_cast<TypedefNameDecl>(declaration))
      type = alias->getUnderlyingType();
    if (const auto *method = dyn_cast<CXXMethodDecl>(declaration))
      if (const Subject *owner = context.find(method->getParent()))
        variables[owner].insert("this");
    const Subject *subject = context.reachedFrom(type);
    if (!subject || !named->getIdentifier() || pins::isInSystemHeader(named))
      return;
    bool isLocal = context.function && context.function != declaration;
    (isLocal ? variables[subject] : subject->uses->handles).insert(named->getNameAsString());
  }

  void finishScope(const FunctionDecl *function) {
    for (auto &[subject, names] : std::exchange(variables, {}))
      if (function->doesThisDeclarationHaveABody() && !function->isImplicit())
        if (Span span = context.spanOf(function->getSourceRange()); span.file)
          subject->uses->scopes.push_back({span, std::move(names)});
  }

  // What a failed assertion prints is no part of the program's behaviour.
  void readQuotation(const clang::StringLiteral *text) {
    const SourceManager &sources = context.ast.getSourceManager();
    for (SourceLocation token : llvm::make_range(text->tokloc_begin(), text->tokloc_end())) {
      if (!token.isMacroID() || !sources.isWrittenInScratchSpace(sources.getSpellingLoc(token)) ||
          sources.isInSystemMacro(token))
        continue;
      if (Span call = context.spanOf(sources.getExpansionRange(token).getAsRange()); call.file)
        context.unit.quotations.push_back({call, text->getBytes().str()});
    }
  }

  UseContext &context;
  std::map<const Subject *, std::set<std::string>> variables; // of the outermost function
};

} // namespace

UseReader makeUseReader(UseRequest request) {
  return [request = std::move(request)](ASTContext &ast, Locator &locator,
                                        Definitions &definitions) {
    auto unit = std::make_shared<UnitUses>();
    const LangOptions &language = ast.getLangOpts();
    unit->isCxx = language.CPlusPlus;
    unit->hasAlignedAlloc = language.C11 || language.CPlusPlus17;
    UseContext context(ast, locator, definitions, *unit);
    for (const RecordDecl *record : definitions.records()) {
      const Layout *layout = definitions.find(record);
      auto wanted = request.find(simpleName(layout->name));
      if (wanted == request.end() || record->isDependentType())
        continue;
      Subject subject = {record, layout, &wanted->second, &unit->structs[layout->key]};
      subject.uses->isGlobal = record->getDeclContext()->getRedeclContext()->isTranslationUnit();
      subject.uses->isHidden = record->getVisibility() == HiddenVisibility;
      if (!language.AlignedAllocation)
        context.bar(subject, AlignedType, "new honours an alignment only since C++17",
                    record->getLocation());
      context.subjects.push_back(subject);
    }
    Walker(context).TraverseDecl(ast.getTranslationUnitDecl());
    return unit;
  };
}

} // namespace cachefrag
