// What the user asks `cachefrag apply` to do.
#ifndef CF_APPLY_PLAN_REQUEST_H
#define CF_APPLY_PLAN_REQUEST_H

#include "plan/core.h"

#include <set>
#include <string>
#include <vector>

namespace cachefrag {

struct UserOrder {
  std::string pattern;
  std::vector<std::string> fields;  // that come first
  std::set<std::string> lineStarts; // those that padding is to push onto a new cache line
};

struct Options {
  std::vector<char *> profiles;
  std::vector<UserOrder> orders;
  std::vector<std::string> databases;
  std::vector<std::string> unpins; // FILE:LINE, or a struct's pattern
  cf_shared_options shared{};
  bool write = false;
  bool assertLines = false;
};

} // namespace cachefrag

#endif
