// What a file defines for others to use, judged by its tokens alone. It may find too much.
#ifndef CF_APPLY_SEARCH_DEFINED_NAMES_H
#define CF_APPLY_SEARCH_DEFINED_NAMES_H

#include "text/source_file.h"

#include <set>

namespace cachefrag {

bool seemsToDefineFunction(const SourceFile &file, StringRef name);

// A file with a main(), other than a copy of `main`, whose code leads to one of the functions. It
// may do so through the functions, variables and macros of other files. Null if there is none.
const SourceFile *findOtherMainUsing(ArrayRef<const SourceFile *> tree, const SourceFile &main,
                                     std::set<std::string> functions);

} // namespace cachefrag

#endif
