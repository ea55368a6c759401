/* Copies a project so that its next build compiles everything, and touches only the copy.
 *
 * Compiled files are dated long ago. Unlike deleting them, that spares a library that came without
 * sources; and unlike trusting the build, it holds where headers are not tracked. */
#ifndef CF_COPIES_COPY_H
#define CF_COPIES_COPY_H

#include "cachefrag/copies/paths.h"

#include <stdbool.h>

/* Seconds after 1970. To Make and Ninja, 0 means that a file is missing. */
enum { CF_COMPILED_FILE_DATE = 1000, CF_EARLIEST_SOURCE_DATE = 2000 };

/* Whether a file with this name and these first bytes is an object, a program, a library, LLVM's
 * bitcode, a precompiled header, or libtool's stand-in for an object. */
bool cf_is_compiled(const char *name, const char *head);

enum cf_build_system { CF_CMAKE, CF_MESON };

struct cf_build_folder {
  enum cf_build_system system;
  const char *path; /* what follows the project's own */
};

struct cf_copy {
  const char *from, *to; /* real paths; the second does not exist yet */
  const char *left_out;  /* a folder, or null */
  struct cf_path_moves moves;
  struct cf_build_folder *build_folders; /* set by copying */
  size_t build_folder_count;
};

/* Returns what went wrong, or null. It ends early, with null, if the work must stop. */
const char *cf_copy_tree(struct cf_arena *arena, struct cf_copy *copy);

/* Follows no link, and stays on one file system. */
void cf_remove_tree(const char *path);

/* The rest of the file's first line that starts so, or null. */
const char *cf_find_line_after(struct cf_arena *arena, const char *start, const char *path);

/* On false, errno says why. */
bool cf_write_new_file(const char *path, const char *text, unsigned mode);

#endif
