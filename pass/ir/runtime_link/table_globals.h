// Puts a unit's packed tables into its module.
#ifndef CF_PASS_IR_RUNTIME_LINK_TABLE_GLOBALS_H
#define CF_PASS_IR_RUNTIME_LINK_TABLE_GLOBALS_H

#include "table_packing.h"

#include "llvm/IR/Module.h"

namespace cachefrag {

// Returns the cf_packed_tables.
llvm::GlobalVariable *definePackedTables(llvm::Module &module, const PackedTables &tables);

} // namespace cachefrag

#endif
