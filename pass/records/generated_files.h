// Tells the files that people keep from those that a generator writes.
#ifndef CF_PASS_RECORDS_GENERATED_FILES_H
#define CF_PASS_RECORDS_GENERATED_FILES_H

#include "llvm/ADT/StringRef.h"

#include <set>
#include <string>
#include <vector>

namespace cachefrag {

// The names in `#line 5 "parser.y"` and `# 5 "parser.y"`, each at its first place in the text.
std::vector<llvm::StringRef> filesOfLineDirectives(llvm::StringRef text);

// The sign that the file is generated, such as "line 1 says so", or nothing. `path` is real, and a
// NUL follows `text`.
std::string whyGenerated(llvm::StringRef path, llvm::StringRef text,
                         const std::set<std::string> &unitDirectories);

} // namespace cachefrag

#endif
