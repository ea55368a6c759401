// A struct, class or union as the unit's tables describe it: its name, id and layout.
#ifndef CF_PASS_RECORDS_RECORD_DESCRIPTION_H
#define CF_PASS_RECORDS_RECORD_DESCRIPTION_H

#include "cachefrag_abi.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace clang {
class Decl;
class FieldDecl;
class RecordDecl;
} // namespace clang

namespace cachefrag {

struct MemberDescription {
  const clang::FieldDecl *declaration; // null for a base class or the vtable pointer
  std::string name;
  cf_abi_member layout; // its string is unset
  const clang::RecordDecl *base = nullptr;
};

struct FieldDescription {
  const clang::FieldDecl *declaration;
  std::string type;
  cf_abi_field layout; // its strings are unset
};

struct RecordDescription {
  uint64_t id = 0;
  std::string name;
  uint64_t sizeBytes = 0;
  uint32_t alignBytes = 0;
  uint32_t flags = 0; // cf_struct_flag
  std::vector<MemberDescription> members;
  std::vector<FieldDescription> fields;

  // The member that is this field or holds it anonymously, or CF_NONE.
  uint32_t memberIndex(const clang::FieldDecl *field) const;
};

// Whether it is complete, valid, not dependent, and neither a closure nor an anonymous member.
bool isDescribable(const clang::RecordDecl *record);

// The struct under which a field is listed: the nearest that is not an anonymous member.
const clang::RecordDecl *owningRecord(const clang::FieldDecl *field);

// Call it once the unit is parsed: a typedef's name arrives after its struct.
RecordDescription describeRecord(const clang::RecordDecl *record);

bool hasAnnotation(const clang::Decl *declaration, llvm::StringRef annotation);

// The value of cf_abi_source::content_hash.
uint64_t hashSource(llvm::StringRef content);

} // namespace cachefrag

#endif
