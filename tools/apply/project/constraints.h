// Constraints on an order, in the terms of the layout engine.
#ifndef CF_APPLY_PROJECT_CONSTRAINTS_H
#define CF_APPLY_PROJECT_CONSTRAINTS_H

#include "parse/facts.h"
#include "project/core.h"

#include <optional>

namespace cachefrag {

// Adds it unless one that demands the same is there. Pins from different places are all kept, since
// the user has to set each aside.
void addConstraint(std::vector<Constraint> &constraints, const Constraint &constraint);

// The nearest equivalent in another layout of the same definition.
std::optional<Constraint> translate(Constraint constraint, const Layout &from, const Layout &to);

cf_pin toPin(cf_arena &arena, const Constraint &constraint);

std::vector<Constraint> constraintsOf(const cf_struct &record);

// A struct with the layout's members and nothing else.
cf_struct toStruct(cf_arena &arena, const Layout &layout);

// Those that the order does not honour.
std::vector<Constraint> findBroken(cf_struct record, const cf_suggestion &order,
                                   ArrayRef<Constraint> constraints);

// Whether the user may set it aside.
bool isLiftable(const Constraint &constraint);

// The reason and its line.
std::string describe(const Constraint &constraint);

// One line for each of the strongest few reasons, and one that counts the rest.
std::vector<std::string> describeByReason(ArrayRef<Constraint> constraints);

// How to set these constraints of the struct aside, or nothing where one of them cannot be.
std::string suggestUnpinning(const cf_struct &record, ArrayRef<Constraint> constraints);

// The reasons and the way to set them aside, in one line.
std::string describeObstacles(const cf_struct &record, ArrayRef<Constraint> constraints);

} // namespace cachefrag

#endif
