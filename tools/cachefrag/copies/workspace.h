/* The temporary folder that holds all of tune's copies of the project.
 *
 * Whichever copy is in use is renamed to one and the same path. So a build that records its path
 * stays valid, and no program differs from another by the length or the text of its path. */
#ifndef CF_COPIES_WORKSPACE_H
#define CF_COPIES_WORKSPACE_H

#include "cachefrag/copies/paths.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* A copy's number. The first is the project as it was at the start, and is never built. */
typedef uint32_t cf_tree;
enum { CF_NO_TREE, CF_SNAPSHOT_TREE };

struct cf_workspace {
  struct cf_arena *arena;
  const char *project_path, *path;
  const char *tree_path;          /* of the copy in use */
  struct cf_path_moves into_tree; /* from the project's path to that one */
  char **environment;             /* the user's, with those moves */
  struct timespec start_date;
  cf_tree tree_in_use, last_tree;
  const char *trouble; /* why no more copies can be made, such as a full disk; or null */
};

/* Makes the folder under TMPDIR, and the snapshot. The functions that return false or CF_NO_TREE
 * have set `trouble`, unless the work must stop. */
bool cf_open_workspace(struct cf_arena *arena, struct cf_workspace *workspace);

/* A copy of the snapshot, with these further moves. It is then in use. */
cf_tree cf_new_tree(struct cf_workspace *workspace, const struct cf_path_moves *moves);

bool cf_use_tree(struct cf_workspace *workspace, cf_tree tree);

void cf_discard_tree(struct cf_workspace *workspace, cf_tree tree);

/* Sets `trouble` from errno, and returns false. */
bool cf_note_write_error(struct cf_workspace *workspace);

/* Removes the folder, if it exists. An exit does that too. */
void cf_close_workspace(void);

#endif
