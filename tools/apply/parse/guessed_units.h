// Commands for code that the profiled build did not compile, made from those that it ran.
#ifndef CF_APPLY_PARSE_GUESSED_UNITS_H
#define CF_APPLY_PARSE_GUESSED_UNITS_H

#include "parse/parser.h"

namespace cachefrag {

// The unit with more -D and -U flags, which select other branches.
Unit withMacros(Unit unit, ArrayRef<std::string> flags);

// The file with the flags of the nearest of the neighbours, of which there must be one. Headers
// that these do not find are sought in `includeFolders`.
Unit borrowFlags(const std::string &path, ArrayRef<const Unit *> neighbours,
                 const std::set<std::string> &includeFolders);

} // namespace cachefrag

#endif
