/* Mends the build folders of a copy, where replacing the project's path in text files is not enough
 * to keep a build out of the original. */
#ifndef CF_COPIES_BUILD_FOLDERS_H
#define CF_COPIES_BUILD_FOLDERS_H

#include "cachefrag/copies/copy.h"

/* Both are for a copy that has just been made. The first adds a move for each link to the project
 * through which a folder was configured. If there is any, the copy has to be made again. */
bool cf_add_other_names(struct cf_arena *arena, struct cf_copy *copy);
void cf_adapt_build_folders(struct cf_arena *arena, struct cf_copy *copy, char **environment);

#endif
