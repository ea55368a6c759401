// Puts changes on disk: all of them or none.
#ifndef CF_APPLY_TEXT_WRITE_H
#define CF_APPLY_TEXT_WRITE_H

#include "text/edit.h"

namespace cachefrag {

// Keeps each file's mode, owner and links. Returns an error, or nothing.
std::string writeChanges(ArrayRef<FileChange> changes);

} // namespace cachefrag

#endif
