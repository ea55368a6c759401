#include "cachefrag/copies/outputs.h"

#include "cachefrag/copies/copy.h"
#include "cachefrag/measure/status.h"
#include "support/text.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 16 };

/* Returns the path of a file that is sought, or null. */
typedef const char *entry_test(const struct cf_workspace *workspace, const FTSENT *entry);

static const char *search(const struct cf_workspace *workspace, const char *top, entry_test *test) {
  FTS *walk = fts_open((char *[]){(char *)top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
  if (!walk)
    return NULL;
  const char *found = NULL;
  for (const FTSENT *entry; !found && !cf_must_stop() && (entry = fts_read(walk));)
    found = test(workspace, entry);
  found = found ? cf_arena_string(workspace->arena, found) : NULL;
  fts_close(walk);
  return found;
}

static const char *if_compiled(const FTSENT *entry) {
  char head[HEAD_BYTES + 1] = {0};
  int descriptor = open(entry->fts_path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  bool is_compiled =
      read(descriptor, head, HEAD_BYTES) > 0 && cf_is_compiled(entry->fts_name, head);
  close(descriptor);
  return is_compiled ? entry->fts_path : NULL;
}

static const char *if_compiled_in_copy(const struct cf_workspace *workspace, const FTSENT *entry) {
  (void)workspace;
  bool is_new = entry->fts_info == FTS_F && entry->fts_statp->st_mtime != CF_COMPILED_FILE_DATE;
  return is_new ? if_compiled(entry) : NULL;
}

static const char *if_compiled_outside(const struct cf_workspace *workspace, const FTSENT *entry) {
  if (entry->fts_info != FTS_F || cf_lies_in(workspace->path, entry->fts_path))
    return NULL;
  struct timespec date = entry->fts_statp->st_ctim;
  struct timespec start = workspace->start_date;
  bool is_new =
      date.tv_sec == start.tv_sec ? date.tv_nsec > start.tv_nsec : date.tv_sec > start.tv_sec;
  return is_new ? if_compiled(entry) : NULL;
}

static const char *search_behind_link(const struct cf_workspace *workspace, const FTSENT *entry,
                                      entry_test *test) {
  char real[PATH_MAX];
  bool leads_out = entry->fts_info == FTS_SL && realpath(entry->fts_path, real) &&
                   !cf_lies_in(workspace->path, real);
  return leads_out ? search(workspace, real, test) : NULL;
}

static const char *if_compiled_behind_link(const struct cf_workspace *workspace,
                                           const FTSENT *entry) {
  return search_behind_link(workspace, entry, if_compiled_outside);
}

static const char *if_object(const struct cf_workspace *workspace, const FTSENT *entry) {
  (void)workspace;
  return fnmatch("*.o", entry->fts_name, 0) == 0 ? entry->fts_path : NULL;
}

static const char *if_object_behind_link(const struct cf_workspace *workspace,
                                         const FTSENT *entry) {
  return search_behind_link(workspace, entry, if_object);
}

/* All get one date, so that none seems older than another that it is made from. It finds nothing.
 */
static const char *renew_if_source(const struct cf_workspace *workspace, const FTSENT *entry) {
  struct timespec dates[] = {workspace->start_date, workspace->start_date};
  if (entry->fts_info == FTS_F &&
      fnmatch("*.[ch]?(c|h|pp|xx|++)", entry->fts_name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
    (void)utimensat(AT_FDCWD, entry->fts_path, dates, 0);
  return NULL;
}

void cf_outdate_outside_objects(const struct cf_workspace *workspace) {
  if (search(workspace, workspace->tree_path, if_object_behind_link))
    search(workspace, workspace->tree_path, renew_if_source);
}

/* It finds nothing, so that the search goes on. */
static const char *warn_if_stale(const struct cf_workspace *workspace, const FTSENT *entry) {
  bool is_stale = entry->fts_info == FTS_F && entry->fts_statp->st_mtime == CF_COMPILED_FILE_DATE;
  if (is_stale && entry->fts_statp->st_atime != CF_COMPILED_FILE_DATE && if_compiled(entry))
    cf_say("cachefrag: warning: %s was read but not compiled again, so no change reaches it",
           entry->fts_path + strlen(workspace->tree_path) + 1);
  return NULL;
}

void cf_warn_of_stale_outputs(const struct cf_workspace *workspace) {
  search(workspace, workspace->tree_path, warn_if_stale);
}

const char *cf_check_build_outputs(const struct cf_workspace *workspace) {
  const char *shared = search(workspace, workspace->tree_path, if_compiled_behind_link);
  if (shared)
    return cf_format(
        workspace->arena,
        "the build wrote %s through a link that leads out of the project, so its copies "
        "would overwrite each other; build in a real folder inside the project",
        shared);
  if (!search(workspace, workspace->tree_path, if_compiled_in_copy) && !cf_must_stop())
    return "the build compiled nothing in the copy of the project. It must write inside the "
           "working directory, and not reach that through ~ or $HOME";
  shared = search(workspace, workspace->project_path, if_compiled_outside);
  return shared
             ? cf_format(
                   workspace->arena,
                   "%s was written while a copy of the project was built. Either another build is "
                   "running there, or this one knows the project by a path that tune cannot "
                   "replace",
                   shared)
             : NULL;
}
