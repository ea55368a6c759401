// Rewrites a struct's body in a new order.
//
// In: a parsed definition, and an order that honours the constraints of its text (outline.h).
// Out: edits, and the order that each layout of the definition then has.
//
// statements.h cuts the body into stretches that can only move whole, comments.h gives each its
// comments, and outline.h finds what each depends on. placement.h then moves as few as it can. A
// field that leaves its #if block takes the guard along, so for the order c, a, b:
//
//   before   int a;  #if X  int b; int c;  #endif
//   after    #if X  int c;  #endif  int a;  #if X  int b;  #endif
#ifndef CF_APPLY_FIELDS_BODY_H
#define CF_APPLY_FIELDS_BODY_H

#include "fields/outline.h"
#include "fields/reordering.h"
#include "text/edit.h"

#include <optional>

extern "C" {
#include "analysis/layout/layout.h"
}

namespace cachefrag {

// Members that are neighbours in the new order, and go into a struct within the body.
struct Nest {
  std::set<uint32_t> members;
  std::vector<std::string> linesBefore, linesAfter;
  std::string indentation, step; // of those lines, and what the members get on top of it
};

struct BodyRequest {
  const Layout &layout;
  const Outline &outline;
  const cf_suggestion &suggestion; // honours the outline's constraints
  StringRef paddingReason;
  std::vector<std::string> lastLines; // to declare after all else
  const Nest *nest;                   // or null
};

struct NewBody {
  std::vector<Edit> edits;
  std::vector<BodyPart> parts;
};

// Nothing if the order would break up an item.
std::optional<NewBody> rewriteBody(const BodyRequest &request);

} // namespace cachefrag

#endif
