// What a new body does to each of the layouts that its text has.
#ifndef CF_APPLY_FIELDS_REORDERING_H
#define CF_APPLY_FIELDS_REORDERING_H

#include "parse/facts.h"
#include "text/conditions.h"

#include <optional>

namespace cachefrag {

// One step of a new body, read from its top.
struct BodyPart {
  enum Kind { OldCode, Padding, Condition };

  Kind kind;
  Range code; // in the old text; padding has the place of the field that it goes with
};

// The members that one #if block gives the layout.
struct ConditionalMembers {
  Branch branch;
  uint32_t first, last;
  bool isRearranged = false;    // they part, or change places
  bool hasAlternatives = false; // another branch declares something
  bool hasOtherNames = false;   // and lacks one of their names
};

struct Reordering {
  const Layout *layout = nullptr;
  std::vector<uint32_t> order; // members, with CF_NONE for padding
  // How many members come before the first #if block, in the old order and in the new.
  size_t unconditionalBefore = SIZE_MAX, unconditionalAfter = SIZE_MAX;
  std::vector<ConditionalMembers> conditionals;
};

// Nothing if one of the layout's members lies in no part.
std::optional<Reordering> findReordering(ArrayRef<BodyPart> body, const Layout &layout);

} // namespace cachefrag

#endif
