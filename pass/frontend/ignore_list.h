// What the user asked to leave out, by -fsanitize-ignorelist or by an attribute.
#ifndef CF_PASS_FRONTEND_IGNORE_LIST_H
#define CF_PASS_FRONTEND_IGNORE_LIST_H

#include "clang/AST/Mangle.h"
#include "llvm/Support/SpecialCaseList.h"

namespace cachefrag {

// Null, with the error set, if a file cannot be used.
std::unique_ptr<llvm::SpecialCaseList> readIgnoreLists(const std::vector<std::string> &paths,
                                                       std::string &error);

class IgnoreList {
public:
  // `entries` may be null.
  IgnoreList(clang::ASTContext &context, std::unique_ptr<llvm::SpecialCaseList> entries);

  // Takes a function, or a variable with an initialiser that runs.
  bool ignoresCode(const clang::DeclaratorDecl *declaration);
  bool ignoresRecord(const clang::RecordDecl *record) const;

private:
  bool lists(llvm::StringRef kind, llvm::StringRef name) const;

  const clang::SourceManager &sources;
  std::unique_ptr<llvm::SpecialCaseList> entries;
  clang::ASTNameGenerator symbolNames;
};

} // namespace cachefrag

#endif
