// Static assertions that fail once a later edit pushes a hot field off its cache line.
#ifndef CF_APPLY_FIELDS_ASSERTIONS_H
#define CF_APPLY_FIELDS_ASSERTIONS_H

#include "parse/facts.h"
#include "text/edit.h"

#include <optional>

namespace cachefrag {

// A field, and the whole lines that it is to stay within.
struct GuardedField {
  std::string name;
  uint64_t beginBytes, endBytes;
};

struct Assertions {
  std::optional<Edit> edit;           // after the definition
  std::vector<std::string> lastLines; // or inside it, where the fields are not public
  std::string obstacle;               // or else why there are none
};

Assertions writeAssertions(const Layout &layout, ArrayRef<GuardedField> fields);

} // namespace cachefrag

#endif
