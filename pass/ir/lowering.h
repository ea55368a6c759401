// The last pass. It turns markers into counters and tracing bodies, and emits the unit's tables.
#ifndef CF_PASS_IR_LOWERING_H
#define CF_PASS_IR_LOWERING_H

#include "ir/common/common.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cachefrag {

void lowerModule(llvm::Module &module, const Session &session);

} // namespace cachefrag

#endif
