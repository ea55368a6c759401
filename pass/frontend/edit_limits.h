// What in a struct's text would keep `cachefrag apply` from writing an order that is safe, so that
// the report can say so. These are the causes that one unit shows cheaply; `apply` may find more.
#ifndef CF_PASS_FRONTEND_EDIT_LIMITS_H
#define CF_PASS_FRONTEND_EDIT_LIMITS_H

#include "cachefrag_abi.h"

#include "clang/AST/Decl.h"
#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace cachefrag {

// Says which orders can be written, as a pin says which are safe.
struct EditLimit {
  const clang::RecordDecl *record;
  cf_pin_kind kind;
  const clang::FieldDecl *first, *last; // null for the first and the last member of all
  std::string reason;
  clang::SourceLocation location;
};

// Those of the records' definitions, and those of every initialiser in the unit.
std::vector<EditLimit> findEditLimits(clang::ASTContext &context,
                                      llvm::ArrayRef<const clang::RecordDecl *> records);

// Units read such a module in its compiled form, which keeps the old order whatever is edited.
constexpr llvm::StringLiteral HeldByModule =
    "a precompiled module holds its definition, so an edit cannot be checked";

inline bool isHeldByModule(const clang::RecordDecl *record) {
  return llvm::any_of(record->redecls(), [](const clang::TagDecl *declaration) {
    return declaration->getImportedOwningModule() && declaration->getBraceRange().isValid();
  });
}

} // namespace cachefrag

#endif
