/* What it takes to start the other programs of the installation, which may have been moved. */
#ifndef CF_TOOLS_COMMON_OTHER_PROGRAMS_H
#define CF_TOOLS_COMMON_OTHER_PROGRAMS_H

#include "support/arena.h"

/* The full path of one under the prefix, such as "bin/cachefrag-cc". For the programs in bin/. */
char *cf_installed_path(struct cf_arena *arena, const char *relative_path);

#endif
