#include "frontend/ignore_list.h"

#include "records/record_description.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {

IgnoreList::IgnoreList(ASTContext &context, std::unique_ptr<llvm::SpecialCaseList> entries)
    : sources(context.getSourceManager()), entries(std::move(entries)), symbolNames(context) {}

bool IgnoreList::lists(StringRef kind, StringRef name) const {
  return entries->inSection("cachefrag", kind, name);
}

bool IgnoreList::ignoresCode(const DeclaratorDecl *declaration) {
  if (declaration->hasAttr<DisableSanitizerInstrumentationAttr>() ||
      hasAnnotation(declaration, CF_ANNOTATION_IGNORED))
    return true;
  if (!entries)
    return false;
  SourceLocation mainFile = sources.getLocForStartOfFile(sources.getMainFileID());
  if (lists("src", sources.getFilename(sources.getFileLoc(declaration->getLocation()))) ||
      lists("mainfile", sources.getFilename(mainFile)))
    return true;
  return isa<FunctionDecl>(declaration) && (lists("fun", declaration->getQualifiedNameAsString()) ||
                                            lists("fun", symbolNames.getName(declaration)));
}

bool IgnoreList::ignoresRecord(const RecordDecl *record) const {
  if (hasAnnotation(record, CF_ANNOTATION_IGNORED))
    return true;
  if (!entries)
    return false;
  // Other sanitizers match a type by how Clang prints it, which in C begins with its keyword.
  std::string name = describeRecord(record).name;
  return lists("type", name) || lists("type", (record->getKindName() + " " + name).str());
}

} // namespace cachefrag
