// Packs a unit's tables for its object file, as cachefrag_packing.h describes.
#ifndef CF_PASS_TABLE_PACKING_H
#define CF_PASS_TABLE_PACKING_H

#include "unit_tables.h"

#include "llvm/ADT/ArrayRef.h"

namespace cachefrag {

struct PackedTables {
  cf_packed_tables header;
  std::vector<std::string> parts;
  std::string steps; // as cachefrag_timing.h says; empty if there are none
};

// `tables` are those that the LLVM passes filled. What no optimisation changes is taken from
// `frontend`: the arguments, the sources, the facts and the contents of the structs.
PackedTables packTables(const UnitTables &tables, const UnitTables &frontend,
                        llvm::ArrayRef<int16_t> steps);

} // namespace cachefrag

#endif
