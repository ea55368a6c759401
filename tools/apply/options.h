// The command line of `cachefrag apply`.
#ifndef CF_APPLY_OPTIONS_H
#define CF_APPLY_OPTIONS_H

#include "plan/request.h"

namespace cachefrag {

// Exits on bad usage, and after --help.
Options parseOptions(cf_arena &arena, int argc, char **argv);

} // namespace cachefrag

#endif
