#include "allocation_functions.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cachefrag {

// Any other parameters make it a placement form, which may do anything.
static bool hasOnlyStandardParameters(StringRef mangled) {
  mangled.consume_front("St11align_val_t");
  mangled.consume_front("RKSt9nothrow_t");
  return mangled.empty();
}

std::optional<AllocationFunction> findAllocationFunction(StringRef symbol) {
  using Function = AllocationFunction;
  auto isAnyOf = [&](std::initializer_list<StringRef> names) {
    return is_contained(names, symbol);
  };
  if (symbol.consume_front("_Znwm") || symbol.consume_front("_Znam")) {
    if (hasOnlyStandardParameters(symbol))
      return Function{Function::ReturnsBlock, 0, 1};
    return std::nullopt;
  }
  if (symbol.consume_front("_ZdlPv") || symbol.consume_front("_ZdaPv")) {
    symbol.consume_front("m");
    if (hasOnlyStandardParameters(symbol))
      return Function{Function::NoBlock, 0, 0, true};
    return std::nullopt;
  }
  if (!symbol.consume_front("je_"))
    symbol.consume_front("mi_");
  if (isAnyOf({"malloc", "valloc", "mallocx", "malloc_aligned"}))
    return Function{Function::ReturnsBlock, 0, 1};
  if (isAnyOf({"calloc", "mallocn"}))
    return Function{Function::ReturnsBlock, 0, 2};
  if (isAnyOf({"aligned_alloc", "memalign"}))
    return Function{Function::ReturnsBlock, 1, 1};
  if (isAnyOf({"realloc", "rallocx"}))
    return Function{Function::ReturnsBlock, 1, 1, true};
  if (symbol == "reallocarray")
    return Function{Function::ReturnsBlock, 1, 2, true};
  if (symbol == "posix_memalign")
    return Function{Function::StoresBlock, 2, 1};
  if (isAnyOf({"strdup", "strndup"}))
    return Function{Function::CopiesText};
  if (isAnyOf({"free", "dallocx", "sdallocx"}))
    return Function{Function::NoBlock, 0, 0, true};
  return std::nullopt;
}

} // namespace cachefrag
