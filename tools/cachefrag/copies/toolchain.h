/* Makes a build that knows nothing of cachefrag use another compiler, or more flags.
 *
 * Each compiler on the PATH, in CC or in CXX gets a stand-in: a script of the same name. A build
 * that looks the name up finds the stand-in first, and one that has the compiler's full path gets
 * the stand-in's (paths.h). */
#ifndef CF_COPIES_TOOLCHAIN_H
#define CF_COPIES_TOOLCHAIN_H

#include "cachefrag/copies/paths.h"

#include <stdbool.h>

struct cf_toolchain {
  char **environment;
  struct cf_path_moves moves; /* from compilers to their stand-ins */
};

/* A copy of the environment, with its paths moved. */
char **cf_move_environment(struct cf_arena *arena, const struct cf_path_moves *moves,
                           char *const *environment);

/* A copy in which the variable has that value. */
char **cf_with_variable(struct cf_arena *arena, char *const *environment, const char *name,
                        const char *value);

/* The value, or "". */
const char *cf_variable(char *const *environment, const char *name);

/* Writes stand-ins into a new folder, and has the toolchain use them. They run the user's compilers
 * with `flags` added or, if that is null, instrument. On false, errno says why. */
bool cf_add_stand_ins(struct cf_arena *arena, struct cf_toolchain *toolchain, const char *folder,
                      const char *flags);

#endif
