// Rewrites a struct's body in a new order.
//
// In: a parsed definition, and an order that honours the constraints of its text (outline.h).
// Out: edits, and the order that each layout of the definition then has.
//
// statements.h cuts the body into stretches that can only move whole, comments.h gives each its
// comments, and outline.h finds what each depends on. Fields then take one another's places, and
// all else stays: `int a; void f(); int b;` becomes `int b; void f(); int a;`.
#ifndef CF_APPLY_FIELDS_BODY_H
#define CF_APPLY_FIELDS_BODY_H

#include "fields/outline.h"
#include "text/edit.h"

#include <optional>

extern "C" {
#include "analysis/layout/layout.h"
}

namespace cachefrag {

// What a new body does to one of the layouts that its text has.
struct Reordering {
  const Layout *layout = nullptr;
  std::vector<uint32_t> order; // members, with CF_NONE for padding
  // How many members come before the first #if block, in the old order and in the new.
  size_t unconditionalBefore = SIZE_MAX, unconditionalAfter = SIZE_MAX;
};

struct BodyRequest {
  const Layout &layout;
  const Outline &outline;
  const cf_suggestion &suggestion; // honours the outline's constraints
  bool padsAgainstSharing;
  std::vector<std::string> lastLines; // to declare after all else
};

struct NewBody {
  // A stretch of the old text in its new place, or padding where it is empty.
  struct Stretch {
    Range code;
    bool isConditional;
  };

  std::vector<Edit> edits;
  std::vector<Stretch> stretches;

  // Nothing if one of the layout's members lies in no stretch.
  std::optional<Reordering> reorder(const Layout &layout) const;
};

// Nothing if the order would break up an item.
std::optional<NewBody> rewriteBody(const BodyRequest &request);

} // namespace cachefrag

#endif
