// The first pass. It takes what the frontend left in the module, and leaves markers and tags.
#ifndef CF_PASS_IR_INTAKE_H
#define CF_PASS_IR_INTAKE_H

#include "ir/session.h"

#include <optional>

namespace llvm {
class Module;
} // namespace llvm

namespace cachefrag {

// Returns nothing for a module that the frontend did not mark, such as one read from an IR file.
std::optional<Session> takeHandoff(llvm::Module &module);

} // namespace cachefrag

#endif
