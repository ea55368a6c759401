/* Checks that a build wrote into its own copy. What it writes elsewhere is shared by all copies, so
 * both sides of a timing would run one program, and the user would be left with patched objects. */
#ifndef CF_COPIES_OUTPUTS_H
#define CF_COPIES_OUTPUTS_H

#include "cachefrag/copies/workspace.h"

/* For the first copy, which is in use, before it is built. An object behind a link that a patch
 * would have compiled again is then compiled from the unchanged sources, and the next check sees
 * that. */
void cf_outdate_outside_objects(const struct cf_workspace *workspace);

/* For that copy when it is built. Returns what is wrong, or null. */
const char *cf_check_build_outputs(const struct cf_workspace *workspace);

/* For that copy too: names each compiled file that was read but not made anew, if the file system
 * keeps dates of reading. */
void cf_warn_of_stale_outputs(const struct cf_workspace *workspace);

#endif
