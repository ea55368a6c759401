// The parts of a struct's body that move, or stay, as one.
#ifndef CF_APPLY_FIELDS_ITEM_H
#define CF_APPLY_FIELDS_ITEM_H

#include "parse/facts.h"
#include "text/conditions.h"

#include <optional>

namespace cachefrag {

// One field of `int a, *b;`.
struct Declarator {
  Range above;  // comments
  Range code;   // without the comma
  Range beside; // comments after the comma, and the space before them
};

// A declaration, an access label, a directive, or an #if block with all that it holds.
struct Item {
  Range code;
  Range extent;                        // with its comments
  std::vector<uint32_t> members;       // only an item with members moves
  std::vector<Declarator> declarators; // one per member, if the declaration can be split
  std::vector<size_t> needs;           // earlier items that declare names which it uses
  std::optional<Branch> branch; // the compiled one, of a block whose fields can move one by one
  std::vector<Item> inner;      // that branch's
  size_t headedCount = 0; // if the comment above it is about a group: its items, from this one on
  Access accessBefore = Access::Public, accessAfter = Access::Public;
  bool isLabel = false;
  bool isConditional = false; // other macros could give it other fields
  bool isBarrier = false;     // no field may cross it
};

} // namespace cachefrag

#endif
