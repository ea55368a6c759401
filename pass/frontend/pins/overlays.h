// Pins for two types that are laid over the same bytes, by a cast, a union or a copy.
#ifndef CF_PASS_FRONTEND_PINS_OVERLAYS_H
#define CF_PASS_FRONTEND_PINS_OVERLAYS_H

#include "frontend/pins/pin_set.h"

namespace cachefrag::old_pins {

constexpr const char *ThroughVoid = "may pass through void * to or from";

// The record that is its first member, or null.
const clang::RecordDecl *firstMemberRecord(Layouts &layouts, const clang::RecordDecl *record);

// Keeps what two records have in common at their start: one as the other's first member, or fields
// of the same kind at the same offsets. Each reason is `relation` and the other's name. Returns
// whether they have anything in common.
bool keepCommonStart(PinSet &pins, clang::QualType left, clang::QualType right,
                     llvm::StringRef relation, clang::SourceLocation location);

// Where the run of such scalars that starts at `beginBits` of the record ends.
uint64_t endOfRun(Layouts &layouts, clang::QualType record, uint64_t beginBits,
                  clang::QualType scalar);

void pinUnionAlternatives(PinSet &pins, const clang::RecordDecl *record);

} // namespace cachefrag::old_pins

#endif
