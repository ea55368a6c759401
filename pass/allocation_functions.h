// The functions of the C and C++ libraries, jemalloc and mimalloc that return or take back a block.
#ifndef CF_PASS_ALLOCATION_FUNCTIONS_H
#define CF_PASS_ALLOCATION_FUNCTIONS_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace cachefrag {

struct AllocationFunction {
  enum Result {
    NoBlock,
    ReturnsBlock,
    StoresBlock, // through its first argument, and returns 0
    CopiesText,  // its first argument, of at most as many characters as any second one says
  };

  Result result = NoBlock;
  unsigned firstFactor = 0, factorCount = 0; // the arguments whose product is the block's size
  bool frees = false;                        // its first argument
};

// By its symbol.
std::optional<AllocationFunction> findAllocationFunction(llvm::StringRef symbol);

} // namespace cachefrag

#endif
