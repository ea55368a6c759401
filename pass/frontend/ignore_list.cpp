#include "frontend/ignore_list.h"

#include "records/record_description.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace cachefrag {

// LLVM would take a byte order mark for a part of the first line.
std::unique_ptr<llvm::SpecialCaseList> readIgnoreLists(const std::vector<std::string> &paths,
                                                       std::string &error) {
  llvm::vfs::InMemoryFileSystem files(/*UseNormalizedPaths=*/false);
  files.setCurrentWorkingDirectory("/");
  for (const std::string &path : paths)
    if (auto content = llvm::MemoryBuffer::getFile(path)) {
      StringRef text = (*content)->getBuffer();
      text.consume_front("\xef\xbb\xbf");
      files.addFile(path, /*ModificationTime=*/0, llvm::MemoryBuffer::getMemBufferCopy(text));
    }
  return llvm::SpecialCaseList::create(paths, files, error);
}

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
