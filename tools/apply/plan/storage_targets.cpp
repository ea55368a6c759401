#include "plan/storage_targets.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using llvm::ArrayRef;

namespace cachefrag {
namespace {

// Bases stay first.
const cf_suggestion *placeInTurn(cf_arena &arena, const cf_struct &record, ArrayRef<uint32_t> first,
                                 ArrayRef<uint32_t> second) {
  cf_suggestion *layout = cf_layout_present(&arena, &record);
  auto isBase = [&](uint32_t member) { return record.members[member].flags & CF_MEMBER_BASE; };
  uint32_t next = llvm::count_if(first, isBase) + llvm::count_if(second, isBase);
  for (ArrayRef<uint32_t> members : {first, second})
    for (uint32_t member : members)
      if (!isBase(member))
        layout->placements[next++].member = member;
  cf_layout_place(&record, layout);
  return layout;
}

} // namespace

Change planPool() {
  Change change;
  change.kind = Change::Pool;
  return change;
}

Change planAlignment(cf_arena &arena, const cf_struct &record, const cf_suggestion *order,
                     const cf_align_plan *plan, uint32_t lineBytes) {
  Change change;
  change.kind = Change::Align;
  uint64_t sizeBytes = order ? order->size_bytes : record.size_bytes;
  change.alignBytes =
      plan ? plan->align_bytes : std::min<uint64_t>(lineBytes, llvm::PowerOf2Ceil(sizeBytes));
  change.alignBytes = std::max<uint32_t>({change.alignBytes, record.align_bytes, sizeof(void *)});
  if (!cf_layout_is_predictable(&record))
    return change;
  order = order ? order : cf_layout_present(&arena, &record);
  // A struct that is smaller than the alignment only has to divide it.
  uint64_t stepBytes = std::min<uint64_t>(change.alignBytes, llvm::PowerOf2Ceil(sizeBytes));
  cf_suggestion *aligned = cf_layout_copy(&arena, &record, order);
  aligned->align_bytes = std::max<uint32_t>(stepBytes, record.align_bytes);
  cf_layout_place(&record, aligned);
  change.aligned = aligned;
  if (aligned->size_bytes == sizeBytes)
    return change;
  uint64_t endBits = 0;
  for (const cf_placement &placement : ArrayRef(order->placements, record.member_count))
    endBits = std::max(endBits, placement.offset_bits + record.members[placement.member].size_bits);
  cf_suggestion *padded = cf_layout_copy(&arena, &record, order);
  padded->padding_after_bytes = aligned->size_bytes - llvm::divideCeil(endBits, 8);
  cf_layout_place(&record, padded);
  change.padded = padded;
  return change;
}

Change planSplit(cf_arena &arena, const cf_struct &record, ArrayRef<uint32_t> hotMembers,
                 ArrayRef<uint32_t> coldMembers) {
  Change change;
  change.kind = Change::Split;
  change.members.insert(coldMembers.begin(), coldMembers.end());
  for (const cf_field &field : ArrayRef(record.fields, record.field_count))
    if (change.members.count(field.member))
      change.fields.insert(field.name);
  if (cf_layout_is_advisable(&record)) {
    change.coldLast = placeInTurn(arena, record, hotMembers, coldMembers);
    change.coldFirst = placeInTurn(arena, record, coldMembers, hotMembers);
  }
  return change;
}

} // namespace cachefrag
