// The structs that other programs could reach if the unit were part of a shared library.
#ifndef CF_PASS_FRONTEND_EXPORTS_H
#define CF_PASS_FRONTEND_EXPORTS_H

#include <vector>

namespace clang {
class ASTContext;
class DeclaratorDecl;
class RecordDecl;
} // namespace clang

namespace cachefrag {

struct Export {
  const clang::RecordDecl *record;     // defined in one of the user's headers
  const clang::DeclaratorDecl *symbol; // the first visible function or variable that reaches it
};

// None unless the unit is compiled so that it can go into a shared library.
std::vector<Export> findExports(const clang::ASTContext &context);

} // namespace cachefrag

#endif
