/* Replaces absolute paths in commands, variables and the files that builds generate. A configured
 * tree names its own folder and its compiler, so a mere copy would build in the original. */
#ifndef CF_COPIES_PATHS_H
#define CF_COPIES_PATHS_H

#include "support/arena.h"

#include <stdbool.h>

/* Whether the path is the folder or lies below it, going by their text. */
bool cf_lies_in(const char *folder, const char *path);

/* Null if the path is null, or leads nowhere. */
const char *cf_real_path(struct cf_arena *arena, const char *path);

struct cf_path_move {
  const char *from, *to; /* both absolute, with no slash at the end */
};

struct cf_path_moves {
  struct cf_path_move *items;
  size_t count;
};

void cf_add_path_move(struct cf_arena *arena, struct cf_path_moves *moves, const char *from,
                      const char *to);

/* Returns `text` itself if nothing moves. A path moves where it stands whole, or as the start of a
 * longer one, also after a flag such as -I or a variable such as DESTDIR, and with the escapes of
 * Make, Ninja or a shell. */
const char *cf_move_paths(struct cf_arena *arena, const struct cf_path_moves *moves,
                          const char *text);

#endif
