// Finds the instructions of the optimised code that a burst traces, and describes them.
#ifndef CF_PASS_IR_TRACE_SITES_H
#define CF_PASS_IR_TRACE_SITES_H

#include "ir/common/common.h"
#include "ir/common/flow_graph.h"
#include "ir/trace/unseen_calls.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

namespace cachefrag {

struct Site {
  llvm::Instruction *instruction;
  llvm::Value *address;
  llvm::Value *sizeBytes; // null unless it varies
  uint32_t index;         // in the unit's table
};

class SiteFinder {
public:
  SiteFinder(const Session &session, const TracedFunctions &traced, UnitTables &tables);

  // Adds the function's sites to the tables.
  std::vector<Site> addSites(llvm::Function &function, const BlockSet &skipped);

  cf_abi_site &rowOf(const Site &site) { return tables.sites[site.index]; }

  // Adds the instruction's source line to the tables.
  uint32_t placeOf(const llvm::Instruction &instruction);

  // The instruction itself, if it was inlined into a line of the user's. Else the first in the
  // source of the nearest such calls that lead to it, or null.
  const llvm::Instruction *findUsersCall(const llvm::Instruction &instruction);

private:
  void addSitesOf(llvm::Instruction &instruction);
  cf_abi_site &add(llvm::Instruction &instruction, cf_site_kind kind, llvm::Value *address);
  void addRange(llvm::Instruction &instruction, cf_site_kind kind, llvm::Value *address,
                llvm::Value *sizeBytes);
  void addArguments(llvm::CallBase &call);
  void setObject(cf_abi_site &site, FieldTag tag);
  llvm::StringRef userFileName(const llvm::DIFile *file);
  const llvm::DILocation *userFrame(const llvm::DILocation *location);
  llvm::StringRef functionName(const llvm::DISubprogram *function);

  const Session &session;
  const TracedFunctions &traced;
  UnitTables &tables;
  std::vector<Site> found;
  llvm::DenseMap<const llvm::DIFile *, llvm::StringRef> userFileNames;
  llvm::DenseMap<const llvm::DISubprogram *, std::string> functionNames;
};

} // namespace cachefrag

#endif
