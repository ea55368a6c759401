// Finds what, in one translation unit, depends on where fields lie.
#ifndef CF_PASS_FRONTEND_PINS_H
#define CF_PASS_FRONTEND_PINS_H

#include "cachefrag_abi.h"

#include "clang/Basic/SourceLocation.h"

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class FieldDecl;
class RecordDecl;
} // namespace clang

namespace cachefrag {

struct Pin {
  const clang::RecordDecl *record; // a definition for which isDescribable holds
  cf_pin_kind kind;
  // Fields of the record, as its kind reads them. A null `first` is the first member of all, and a
  // null `last` the last.
  const clang::FieldDecl *first;
  const clang::FieldDecl *last;
  std::string reason;
  clang::SourceLocation location;
};

// Call it once the unit is parsed and its templates are instantiated.
std::vector<Pin> findPins(clang::ASTContext &context);

} // namespace cachefrag

#endif
