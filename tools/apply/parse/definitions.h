// The wanted structs in one unit, and the facts about their definitions.
#ifndef CF_APPLY_PARSE_DEFINITIONS_H
#define CF_APPLY_PARSE_DEFINITIONS_H

#include "parse/locator.h"
#include "records/record_description.h"

#include "llvm/ADT/STLExtras.h"

namespace clang {
class QualType;
} // namespace clang

namespace cachefrag {

// The last identifier of a struct's name, which is the one that its definition spells.
std::string simpleName(StringRef name);

class Definitions {
public:
  Definitions(Locator &locator, UnitFacts &facts) : locator(locator), facts(facts) {}

  void consider(const clang::RecordDecl *record, const WantedStructs &wanted);

  auto records() const { return llvm::make_first_range(indices); }
  // Null unless it is wanted. A template stands for its first instantiation.
  Layout *find(const clang::RecordDecl *record) const;
  // The wanted structs that are this type or lie inside it.
  const std::set<Layout *> &within(clang::QualType type);
  // The step from a struct to one of its own fields.
  Step stepTo(const clang::FieldDecl *field) const;

private:
  Locator &locator;
  UnitFacts &facts;
  std::map<const clang::RecordDecl *, size_t> indices; // of the unit's layouts
  std::map<const clang::RecordDecl *, std::set<Layout *>> contents;
};

} // namespace cachefrag

#endif
