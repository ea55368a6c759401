// What the user asks `cachefrag apply` to do.
#ifndef CF_APPLY_PLAN_REQUEST_H
#define CF_APPLY_PLAN_REQUEST_H

#include "project/core.h"

#include <set>
#include <string>
#include <vector>

namespace cachefrag {

struct UserOrder {
  std::string pattern;
  std::vector<std::string> fields;  // that come first
  std::set<std::string> lineStarts; // those that padding is to push onto a new cache line
};

using Kinds = std::set<cf_finding_kind>;

// One change that --only names.
struct NamedChange {
  cf_finding_kind kind;
  std::string pattern;
  std::vector<std::string> fields; // to move out or to pad, in place of the report's choice
};

struct Options {
  std::vector<char *> profiles;
  std::vector<UserOrder> orders;
  Kinds allowed = {CF_FINDING_HOT_COLD, CF_FINDING_FALSE_SHARING, CF_FINDING_SHRINK};
  std::vector<NamedChange> only; // if there are any, `allowed` does not count
  std::vector<std::string> databases;
  std::vector<std::string> unpins; // FILE:LINE, or a struct's pattern
  cf_shared_options shared{};
  bool write = false;
  bool assertLines = false;
};

} // namespace cachefrag

#endif
