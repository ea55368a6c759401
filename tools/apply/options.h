// The command line of `cachefrag apply`.
#ifndef CF_APPLY_OPTIONS_H
#define CF_APPLY_OPTIONS_H

#include "core.h"

#include <set>
#include <string>
#include <vector>

namespace cachefrag {

struct ImposedOrder {
  std::string pattern;
  std::vector<std::string> fields;  // that come first
  std::set<std::string> lineStarts; // those that padding is to push onto a new cache line
};

struct Options {
  std::vector<char *> profiles;
  std::vector<ImposedOrder> orders;
  std::vector<std::string> databases;
  cf_shared_options shared{};
  bool write = false;
  bool assertLines = false;
};

// Exits on bad usage, and after --help.
Options parseOptions(cf_arena &arena, int argc, char **argv);

} // namespace cachefrag

#endif
