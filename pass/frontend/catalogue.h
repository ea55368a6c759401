// Numbers the structs and uses that the frontend meets, and writes the tables that it hands to
// the LLVM passes.
#ifndef CF_PASS_FRONTEND_CATALOGUE_H
#define CF_PASS_FRONTEND_CATALOGUE_H

#include "frontend/ignore_list.h"
#include "unit_tables.h"

#include "clang/AST/Type.h"

#include <optional>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cachefrag {

// A set of cf_use_kind.
using UseKinds = unsigned;
constexpr UseKinds Unused = 0;
constexpr UseKinds Load = 1U << CF_USE_LOAD;
constexpr UseKinds Store = 1U << CF_USE_STORE;
constexpr UseKinds Escape = 1U << CF_USE_ESCAPE;

// Where in the source something is used.
struct Origin {
  clang::SourceLocation location;
  llvm::StringRef function;
};

struct AllocationSite {
  clang::QualType type; // of one element, which may be a library's node around the struct
  llvm::StringRef allocator;
  uint32_t flags; // cf_allocation_flag
  Origin origin;
};

class Catalogue {
public:
  Catalogue(clang::CompilerInstance &compiler, IgnoreList &ignoreList, bool annotatesFields);

  // These return the run that stands for the use, or nothing where it is not counted.
  std::optional<uint32_t> useField(clang::FieldDecl *field, UseKinds kinds, Origin origin);
  std::optional<uint32_t> useWhole(clang::QualType type, UseKinds kinds, uint64_t times,
                                   Origin origin);

  // The same for a place that allocates objects of the struct.
  std::optional<uint32_t> allocate(const clang::RecordDecl *record, const AllocationSite &site);
  bool marksAllocations() const;

  // Call it once, when the unit is parsed and marked.
  UnitTables finish(llvm::StringRef facts);

private:
  struct PendingRun {
    uint32_t structIndex;
    const clang::FieldDecl *field; // null for the whole object
    UseKinds kinds;
    uint32_t times;
    uint32_t place; // in `pending`
  };

  uint32_t structIndex(const clang::RecordDecl *record);
  void annotate(clang::FieldDecl *field, uint32_t structIndex);
  std::string displayName(llvm::StringRef path) const;
  uint32_t addPlace(UnitTables &tables, Origin origin) const;
  void addInvocation(UnitTables &tables) const;
  void addSources(UnitTables &tables) const;
  void addStructsAndRuns(UnitTables &tables) const;
  void addEditLimits(UnitTables &tables) const;
  void addExports(UnitTables &tables) const;

  clang::CompilerInstance &compiler;
  IgnoreList &ignoreList;
  bool annotatesFields;
  UnitTables pending;
  std::vector<PendingRun> runs;
  std::vector<const clang::RecordDecl *> records;
  llvm::DenseMap<const clang::RecordDecl *, uint32_t> structIndices;
  llvm::DenseSet<const clang::FieldDecl *> annotatedFields;
};

} // namespace cachefrag

#endif
