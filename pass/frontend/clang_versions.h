// The differences between the supported versions of Clang's API.
#ifndef CF_PASS_FRONTEND_CLANG_VERSIONS_H
#define CF_PASS_FRONTEND_CLANG_VERSIONS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/Basic/Version.h"

namespace cachefrag {

inline unsigned bitWidth(const clang::FieldDecl *field) {
#if CLANG_VERSION_MAJOR >= 20
  return field->getBitWidthValue();
#else
  return field->getBitWidthValue(field->getASTContext());
#endif
}

} // namespace cachefrag

#endif
