/* Mends the build folders of a copy, where replacing the project's path in text files is not enough
 * to keep a build out of the original. */
#ifndef CF_COPIES_BUILD_FOLDERS_H
#define CF_COPIES_BUILD_FOLDERS_H

#include "cachefrag/copies/copy.h"

/* For a copy that has just been made. Other paths that prove to name the project are added to its
 * moves, though they still stand in its files. */
void cf_adapt_build_folders(struct cf_arena *arena, struct cf_copy *copy, char **environment);

#endif
