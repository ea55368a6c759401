// Makes the targets whose change goes beyond an order. Where the struct's own layout changes too,
// they come with one to check like any other order.
#ifndef CF_APPLY_PLAN_STORAGE_TARGETS_H
#define CF_APPLY_PLAN_STORAGE_TARGETS_H

#include "project/core.h"

#include "llvm/ADT/ArrayRef.h"

#include <set>
#include <string>

namespace cachefrag {

struct Change {
  enum Kind { Order, Pool, Align, Split, PadElements };

  Kind kind = Order;
  std::set<std::string> fields; // that move out, or whose elements are padded
  std::set<uint32_t> members;   // that move out
  uint32_t alignBytes = 0;
  uint32_t elementBytes = 0; // with the padding; 0 for as much as the line size demands
  // Which of two layouts serves shows once the sources are parsed. Either may be null.
  const cf_suggestion *coldLast = nullptr, *coldFirst = nullptr; // for a split
  const cf_suggestion *padded = nullptr, *aligned = nullptr;     // for an alignment
};

Change planPool();

// `order` is the one that the struct gets anyway, or null. Without a plan, the struct is padded to
// a size that never straddles a line needlessly.
Change planAlignment(cf_arena &arena, const cf_struct &record, const cf_suggestion *order,
                     const cf_align_plan *plan, uint32_t lineBytes);

// Both lists are in their new order, and together hold every member.
Change planSplit(cf_arena &arena, const cf_struct &record, llvm::ArrayRef<uint32_t> hotMembers,
                 llvm::ArrayRef<uint32_t> coldMembers);

} // namespace cachefrag

#endif
