// What all of the LLVM passes share. The Session is what they know about one module, from the
// pipeline's start until it is lowered.
//
//   markers      stand-ins for the instrumentation   own_code       tells our instructions apart
//   flow_breaks  where a thread may stop or wait     llvm_versions  differences in LLVM's API
//   flow_graph   how often code is expected to run
#ifndef CF_PASS_IR_COMMON_H
#define CF_PASS_IR_COMMON_H

#include "unit_tables.h"

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class DISubprogram;
class MDNode;
} // namespace llvm

namespace cachefrag {

// Says that an address lies this far into an object of one of the frontend's structs.
struct FieldTag {
  uint32_t structIndex;
  uint32_t offsetBytes;
  uint32_t sizeBytes; // of the access that was tagged; 0 for an object marker
  // Accesses at other offsets have the same aliasing type, so a merge may keep either one's tag.
  bool isAmbiguous;
};

struct Session {
  UnitTables frontend;
  bool samples = false;
  bool goesStraightToCodeGen = false; // no optimiser will see the module after lowering
  // Indexed by a count marker's first argument: the frontend's runs that it stands for.
  std::vector<llvm::SmallVector<uint32_t, 4>> markGroups;
  llvm::DenseMap<const llvm::MDNode *, FieldTag> tags;
  // Line tables hold only unqualified names, and an inlined function's symbol may be gone.
  llvm::DenseMap<const llvm::DISubprogram *, std::string> symbolNames;
};

// The function attribute for code that the user asked to leave alone.
constexpr llvm::StringLiteral IgnoredAttribute = "cachefrag-ignored";

} // namespace cachefrag

#endif
