// Pins that follow from a record's definition alone.
#ifndef CF_PASS_FRONTEND_PINS_DECLARATIONS_H
#define CF_PASS_FRONTEND_PINS_DECLARATIONS_H

#include "frontend/pins/pin_set.h"

namespace cachefrag::old_pins {

void pinDeclaration(PinSet &pins, const clang::RecordDecl *record);

// Records that one macro gives the same first fields are read through one another, even if this
// unit does not do so.
void pinMacroHeaders(PinSet &pins, llvm::ArrayRef<const clang::RecordDecl *> records);

} // namespace cachefrag::old_pins

#endif
