/* Paths as the text report spells them: tidy, and relative to the top of the project. It works on
 * their text alone, since the files may be on another machine. */
#ifndef CF_REPORT_SPELLING_PATHS_H
#define CF_REPORT_SPELLING_PATHS_H

#include "profile/profile.h"

/* Without `./`, `//` and `folder/../`. */
const char *cf_tidy_path(struct cf_arena *arena, const char *path);

/* The absolute folder that holds the program's sources, ending in a slash; null if it is unknown or
 * would be `/`. Where the compiler was given relative paths, it is the folder that they start at.
 */
const char *cf_project_folder(struct cf_arena *arena, const struct cf_profile *profile);

/* False where the compiler was given paths that are relative to some other folder. */
bool cf_all_paths_start_at(struct cf_arena *arena, const struct cf_profile *profile,
                           const char *folder);

/* A prefix with which cf_short_path makes paths relative to `folder`. A user's prefix matches
 * anywhere in a path instead, as in the other sanitizers. */
const char *cf_anchored_prefix(struct cf_arena *arena, const char *folder);

/* The part of `path` after `prefix`, or all of it. `prefix` may be null. */
const char *cf_path_after(const char *prefix, const char *path);

/* The same, and tidy. */
const char *cf_short_path(struct cf_arena *arena, const char *prefix, const char *path);

/* A pin's reason, with a short path in its closing " (FILE:LINE)". */
const char *cf_with_short_path(struct cf_arena *arena, const char *prefix, const char *reason);

#endif
