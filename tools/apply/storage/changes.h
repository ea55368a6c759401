// What each change beyond an order needs to be safe, and in which form it is written.
#ifndef CF_APPLY_STORAGE_CHANGES_H
#define CF_APPLY_STORAGE_CHANGES_H

#include "storage/additions.h"
#include "storage/survey.h"

namespace cachefrag {

// Also sets the target's suggestion. False after a refusal.
bool writeChange(const Survey &survey, Rewrite &rewrite);

} // namespace cachefrag

#endif
