/* Copies a project so that its next build compiles everything, and touches only the copy.
 *
 * Compiled files are dated long ago. Unlike deleting them, that spares a library that came without
 * sources; and unlike trusting the build, it holds where headers are not tracked. */
#ifndef CF_TUNE_COPY_H
#define CF_TUNE_COPY_H

#include "cachefrag/tune/paths.h"

#include <stdbool.h>

/* Seconds after 1970. To Make and Ninja, 0 means that a file is missing. */
enum { CF_COMPILED_FILE_DATE = 1000, CF_EARLIEST_SOURCE_DATE = 2000 };

/* Whether a file with this name and these first bytes is an object, a program, a library, LLVM's
 * bitcode, a precompiled header, or libtool's stand-in for an object. */
bool cf_is_compiled(const char *name, const char *head);

struct cf_copy {
  const char *from, *to; /* real paths; the second does not exist yet */
  const char *left_out;  /* a folder, or null */
  struct cf_path_moves moves;
  /* Set by copying: Meson's build folders, as what follows `from` in their paths. */
  const char **meson_folders;
  size_t meson_folder_count;
};

/* Returns what went wrong, or null. It ends early, with null, if the work must stop. */
const char *cf_copy_tree(struct cf_arena *arena, struct cf_copy *copy);

/* Follows no link, and stays on one file system. */
void cf_remove_tree(const char *path);

/* On false, errno says why. */
bool cf_write_new_file(const char *path, const char *text, unsigned mode);

#endif
