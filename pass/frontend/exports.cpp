#include "frontend/exports.h"

#include "records/record_description.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {
namespace {

// Inline functions and templates are left out: whoever uses them compiles a copy.
bool isExported(const DeclaratorDecl *symbol) {
  const auto *function = dyn_cast<FunctionDecl>(symbol);
  const auto *variable = dyn_cast<VarDecl>(symbol);
  bool isDefined =
      function ? function->doesThisDeclarationHaveABody() && !function->isInlined()
               : variable && variable->isThisDeclarationADefinition() && !variable->isInline();
  return isDefined && !symbol->isTemplated() && symbol->isExternallyVisible() &&
         symbol->getVisibility() != HiddenVisibility;
}

class ExportFinder {
public:
  explicit ExportFinder(const ASTContext &context) : sources(context.getSourceManager()) {}

  std::vector<Export> exports;

  void readScope(const DeclContext *scope) {
    for (const Decl *declaration : scope->decls()) {
      if (sources.isInSystemHeader(declaration->getLocation()))
        continue;
      if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
        readScope(cast<DeclContext>(declaration));
      else if (const auto *symbol = dyn_cast<DeclaratorDecl>(declaration);
               symbol && isExported(symbol))
        follow(symbol);
    }
  }

private:
  void follow(const DeclaratorDecl *symbol) {
    std::vector<QualType> pending = {symbol->getType()};
    if (const auto *method = dyn_cast<CXXMethodDecl>(symbol); method && method->isInstance())
      pending.push_back(method->getThisType());
    while (!pending.empty()) {
      const Type *type = pending.back().getCanonicalType()->getBaseElementTypeUnsafe();
      pending.pop_back();
      if (!seen.insert(type).second)
        continue;
      if (QualType pointee = type->getPointeeType(); !pointee.isNull()) {
        pending.push_back(pointee);
      } else if (const auto *function = dyn_cast<FunctionType>(type)) {
        pending.push_back(function->getReturnType());
        if (const auto *prototype = dyn_cast<FunctionProtoType>(function))
          llvm::append_range(pending, prototype->param_types());
      } else if (const RecordDecl *record = type->getAsRecordDecl();
                 record && record->getDefinition()) {
        addRecord(record->getDefinition(), symbol, pending);
      }
    }
  }

  void addRecord(const RecordDecl *record, const DeclaratorDecl *symbol,
                 std::vector<QualType> &pending) {
    SourceLocation place = sources.getExpansionLoc(record->getLocation());
    if (isDescribable(record) && !sources.isInSystemHeader(place) && !sources.isInMainFile(place))
      exports.push_back({record, symbol});
    for (const FieldDecl *field : record->fields())
      pending.push_back(field->getType());
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
      for (const CXXBaseSpecifier &base : derived->bases())
        pending.push_back(base.getType());
  }

  const SourceManager &sources;
  llvm::DenseSet<const Type *> seen;
};

} // namespace

std::vector<Export> findExports(const ASTContext &context) {
  ExportFinder finder(context);
  if (context.getLangOpts().PICLevel && !context.getLangOpts().PIE)
    finder.readScope(context.getTranslationUnitDecl());
  return std::move(finder.exports);
}

} // namespace cachefrag
