#include "cachefrag/copies/copy.h"

#include "cachefrag/measure/status.h"
#include "support/numbers.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 1024, CHUNK_BYTES = 64 << 20 };

/* A larger file is data, and is not searched for paths. */
enum { MAX_SEARCHED_FILE_BYTES = 256 << 20 };

static bool ends_with(const char *text, const char *end) {
  size_t length = strlen(text);
  return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

static bool write_text(int descriptor, const char *text) {
  for (size_t left_bytes = strlen(text); left_bytes > 0;) {
    ssize_t written_bytes = write(descriptor, text, left_bytes);
    if (written_bytes < 0)
      return false;
    text += written_bytes;
    left_bytes -= (size_t)written_bytes;
  }
  return true;
}

/* Keeps the first error. */
static bool close_after(int descriptor, bool is_done) {
  int error = errno;
  bool is_closed = close(descriptor) == 0;
  if (!is_done)
    errno = error;
  return is_done && is_closed;
}

bool cf_write_new_file(const char *path, const char *text, unsigned mode) {
  int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  return descriptor >= 0 && close_after(descriptor, write_text(descriptor, text));
}

bool cf_is_compiled(const char *name, const char *head) {
  static const char *const magics[] = {"\177ELF",    "!<arch>", "!<thin>",
                                       "BC\300\336", "gpch",    "CPCH"};
  for (size_t i = 0; i < CF_LENGTH(magics); i++)
    if (strncmp(head, magics[i], strlen(magics[i])) == 0)
      return true;
  return ends_with(name, ".lo");
}

/* Returns null unless the file is text that names a path which moves. */
static const char *moved_text(struct cf_arena *arena, const struct cf_path_moves *moves, int source,
                              off_t size_bytes) {
  if (!moves->count || size_bytes > MAX_SEARCHED_FILE_BYTES)
    return NULL;
  char *text = CF_NEW(arena, char, (size_t)size_bytes + 1);
  if (pread(source, text, (size_t)size_bytes, 0) != size_bytes ||
      strlen(text) != (size_t)size_bytes)
    return NULL;
  const char *moved = cf_move_paths(arena, moves, text);
  return moved == text ? NULL : moved;
}

static bool copy_bytes(int source, int target) {
  ssize_t sent_bytes = 1;
  while (sent_bytes > 0 && !cf_must_stop())
    sent_bytes = sendfile(target, source, NULL, CHUNK_BYTES);
  return sent_bytes >= 0;
}

static bool fill_file(struct cf_arena *arena, const struct cf_copy *copy, const FTSENT *entry,
                      int source, int target) {
  char head[HEAD_BYTES + 1] = {0};
  ssize_t head_bytes = pread(source, head, HEAD_BYTES, 0);
  bool may_be_text = head_bytes == (ssize_t)strlen(head);
  const char *text =
      may_be_text ? moved_text(arena, &copy->moves, source, entry->fts_statp->st_size) : NULL;
  struct timespec date = entry->fts_statp->st_mtim;
  date.tv_sec = cf_is_compiled(entry->fts_name, head)
                    ? CF_COMPILED_FILE_DATE
                    : CF_MAX(date.tv_sec, CF_EARLIEST_SOURCE_DATE);
  return (text ? write_text(target, text) : copy_bytes(source, target)) &&
         futimens(target, (struct timespec[]){date, date}) == 0;
}

static bool copy_file(struct cf_arena *arena, const struct cf_copy *copy, const FTSENT *entry,
                      const char *path) {
  int source = open(entry->fts_path, O_RDONLY | O_CLOEXEC);
  if (source < 0)
    return false;
  mode_t mode = (entry->fts_statp->st_mode & ACCESSPERMS) | S_IRUSR;
  int target = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  return close_after(
      source, target >= 0 && close_after(target, fill_file(arena, copy, entry, source, target)));
}

static bool climbs_out(const FTSENT *link, const char *target) {
  long depth = link->fts_level - 1;
  for (; strncmp(target, "../", strlen("../")) == 0; target += strlen("../"))
    depth--;
  return depth < 0;
}

/* A link into the tree leads into the copy, and any other where it did. */
static bool copy_link(struct cf_arena *arena, const struct cf_copy *copy, const FTSENT *entry,
                      const char *path) {
  char written[PATH_MAX] = {0};
  char real[PATH_MAX];
  if (readlink(entry->fts_path, written, sizeof written - 1) < 0)
    return false;
  bool is_absolute = written[0] == '/';
  const char *target = is_absolute ? cf_move_paths(arena, &copy->moves, written) : written;
  if (target == written && realpath(entry->fts_path, real)) {
    bool leads_out = !cf_lies_in(copy->from, real);
    if (!leads_out && (is_absolute || climbs_out(entry, written)))
      target = cf_format(arena, "%s%s", copy->to, real + strlen(copy->from));
    else if (!is_absolute && leads_out)
      target = real;
  }
  return symlink(target, path) == 0;
}

const char *cf_find_line_after(struct cf_arena *arena, const char *start, const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  char *line = CF_NEW(arena, char, PATH_MAX);
  bool is_found = false;
  while (!is_found && fgets(line, PATH_MAX, file))
    is_found = strncmp(line, start, strlen(start)) == 0;
  (void)fclose(file);
  line[strcspn(line, "\r\n")] = '\0';
  return is_found ? line + strlen(start) : NULL;
}

/* In a submodule or a linked work tree, `.git` is a file that names the folder with the index and
 * HEAD. Returns that folder, unless it is copied anyway or this is any other file. */
static const char *outside_git_folder(struct cf_arena *arena, const struct cf_copy *copy,
                                      const FTSENT *entry) {
  const char *folder = strcmp(entry->fts_name, ".git") == 0
                           ? cf_find_line_after(arena, "gitdir: ", entry->fts_path)
                           : NULL;
  if (folder && *folder != '/')
    folder = cf_format(arena, "%.*s%s", entry->fts_pathlen - entry->fts_namelen, entry->fts_path,
                       folder);
  folder = cf_real_path(arena, folder);
  return folder && !cf_lies_in(copy->from, folder) ? folder : NULL;
}

/* Git's settings, less the one that would lead it to the original's files. */
static const char *without_work_tree(struct cf_arena *arena, const char *path) {
  struct cf_text kept = {.arena = arena};
  cf_text_append(&kept, "", 0);
  FILE *file = fopen(path, "re");
  if (!file)
    return kept.bytes;
  for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
    if (strncmp(line + strspn(line, " \t"), "worktree =", strlen("worktree =")) != 0)
      cf_text_append(&kept, line, strlen(line));
  (void)fclose(file);
  return kept.bytes;
}

/* The path may be a link to a file of the user's. */
static bool replace_file(const char *path, const char *text) {
  return unlink(path) == 0 && cf_write_new_file(path, text, DEFFILEMODE);
}

/* With a folder of its own, Git in the copy leaves the user's index alone. */
static bool copy_git_folder(struct cf_arena *arena, const char *folder, const char *path) {
  if (cf_copy_tree(arena, &(struct cf_copy){.from = folder, .to = path}))
    return false;
  const char *common = cf_format(arena, "%s/commondir", path);
  if (access(common, F_OK) == 0)
    return replace_file(common, cf_format(arena, "%s/../..\n", folder));
  const char *settings = cf_format(arena, "%s/config", path);
  return replace_file(settings, without_work_tree(arena, settings));
}

/* A build may ask Git for a version. The history is large and only read, so it is borrowed. */
static bool borrow_git_objects(struct cf_arena *arena, const char *original, const char *path) {
  return mkdir(path, S_IRWXU) == 0 && mkdir(cf_format(arena, "%s/info", path), S_IRWXU) == 0 &&
         cf_write_new_file(cf_format(arena, "%s/info/alternates", path),
                           cf_format(arena, "%s\n", original), DEFFILEMODE);
}

static bool copy_folder(struct cf_arena *arena, const struct cf_copy *copy, FTS *walk,
                        FTSENT *entry, const char *path) {
  if (copy->left_out && strcmp(entry->fts_path, copy->left_out) == 0)
    return fts_set(walk, entry, FTS_SKIP) == 0;
  if (ends_with(path, "/.git/objects"))
    return fts_set(walk, entry, FTS_SKIP) == 0 && borrow_git_objects(arena, entry->fts_path, path);
  return mkdir(path, (entry->fts_statp->st_mode & ACCESSPERMS) | S_IRWXU) == 0;
}

/* Sockets, pipes and devices are left out. */
static bool copy_entry(struct cf_arena *arena, const struct cf_copy *copy, FTS *walk,
                       FTSENT *entry) {
  const char *path = cf_format(arena, "%s%s", copy->to, entry->fts_path + strlen(copy->from));
  switch (entry->fts_info) {
  case FTS_D:
    return copy_folder(arena, copy, walk, entry, path);
  case FTS_F: {
    const char *folder = outside_git_folder(arena, copy, entry);
    return folder ? copy_git_folder(arena, folder, path) : copy_file(arena, copy, entry, path);
  }
  case FTS_SL:
    return copy_link(arena, copy, entry, path);
  case FTS_DNR:
  case FTS_ERR:
  case FTS_NS:
    errno = entry->fts_errno;
    return false;
  default:
    return true;
  }
}

static void note_build_folder(struct cf_arena *arena, struct cf_copy *copy, const char *path) {
  static const char *const signs[] = {
      [CF_CMAKE] = "/CMakeCache.txt", [CF_MESON] = "/meson-private/coredata.dat"};
  const char *rest = path + strlen(copy->from);
  for (enum cf_build_system system = 0; system < CF_LENGTH(signs); system++)
    if (ends_with(rest, signs[system]))
      CF_APPEND(
          arena, copy->build_folders, copy->build_folder_count,
          (struct cf_build_folder){
              system, cf_format(arena, "%.*s", (int)(strlen(rest) - strlen(signs[system])), rest)});
}

const char *cf_copy_tree(struct cf_arena *arena, struct cf_copy *copy) {
  FTS *walk = fts_open((char *[]){(char *)copy->from, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  if (!walk)
    return cf_format(arena, "cannot read %s: %s", copy->from, strerror(errno));
  const char *error = NULL;
  for (FTSENT *entry; !error && !cf_must_stop() && (entry = fts_read(walk));) {
    struct cf_arena scratch = cf_arena_scratch(arena);
    if (copy_entry(&scratch, copy, walk, entry))
      note_build_folder(arena, copy, entry->fts_path);
    else if (errno == EACCES || errno == ENOENT)
      cf_say("cachefrag: left out of the copy: %s: %s", entry->fts_path, strerror(errno));
    else
      error = cf_format(arena, "cannot copy %s into %s: %s", entry->fts_name, copy->to,
                        strerror(errno));
    cf_arena_release(&scratch);
    cf_refresh_step();
  }
  fts_close(walk);
  return error;
}

void cf_remove_tree(const char *path) {
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
  if (!walk)
    return;
  for (const FTSENT *entry; (entry = fts_read(walk));)
    if (entry->fts_info == FTS_D)
      (void)chmod(entry->fts_path, S_IRWXU);
    else
      (void)remove(entry->fts_path);
  fts_close(walk);
}
