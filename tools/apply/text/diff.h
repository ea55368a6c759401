// Changes as a unified diff that `git apply` and `patch -p1` take.
#ifndef CF_APPLY_TEXT_DIFF_H
#define CF_APPLY_TEXT_DIFF_H

#include "text/edit.h"

namespace cachefrag {

// `root` is the folder in which the diff is to be applied, and holds the file.
std::string unifiedDiff(const FileChange &change, StringRef root);

} // namespace cachefrag

#endif
