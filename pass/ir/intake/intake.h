// The first pass. It takes what the frontend left in the module (handoff.h), and puts it in forms
// that survive optimisation without hindering it:
//
//   __cachefrag_mark(3); __cachefrag_mark(4);   one count marker for both runs
//   a field's annotation, and a load from it    a tag on the load (field_tags)
//   a field's annotation, used in another way   an object marker
//   the marks of an allocation and its size     an allocation marker (allocation_marks)
//   the mark of a whole object or a bit-field   a marker or a tag too (unannotated_uses)
//
// marker_merging and loop_markers then keep the markers out of the optimiser's way.
#ifndef CF_PASS_IR_INTAKE_H
#define CF_PASS_IR_INTAKE_H

#include "ir/common/common.h"

#include <optional>

namespace llvm {
class Module;
} // namespace llvm

namespace cachefrag {

// Returns nothing for a module that the frontend did not mark, such as one read from an IR file.
std::optional<Session> takeHandoff(llvm::Module &module);

} // namespace cachefrag

#endif
