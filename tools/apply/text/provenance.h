// Tells the files that people keep from those that a system or a generator does.
#ifndef CF_APPLY_TEXT_PROVENANCE_H
#define CF_APPLY_TEXT_PROVENANCE_H

#include "text/source_file.h"

#include <set>

namespace cachefrag {

// Why the file must not be edited, such as "a.c is generated (...)", or nothing.
std::string whyUneditable(const SourceFile &file, const std::set<std::string> &unitDirectories);

// The top of the Git work tree that holds the path, or nothing.
std::string workTreeOf(StringRef path);

} // namespace cachefrag

#endif
