#include "cachefrag/measure/joint_memory.h"

#include "support/numbers.h"
#include "support/text.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A shell that waits for the program holds less than this. */
enum { NOTABLE_BYTES = 1 << 20 };

enum { LINE_BYTES = 256 };

struct process {
  long id;
  long mapped_pages, resident_pages, shared_pages;
};

struct family {
  struct cf_arena arena;
  struct process *members; /* the first is the ancestor */
  size_t count;
};

/* Empty once the process has ended. */
static char *read_text(struct cf_arena *arena, const char *path) {
  struct cf_text text = {.arena = arena};
  cf_text_append(&text, "", 0);
  FILE *file = fopen(path, "re");
  if (!file)
    return text.bytes;
  for (char line[LINE_BYTES]; fgets(line, sizeof line, file);)
    cf_text_append(&text, line, strlen(line));
  (void)fclose(file);
  return text.bytes;
}

static struct process read_process(struct cf_arena *arena, long id) {
  char *rest = read_text(arena, cf_format(arena, "/proc/%ld/statm", id));
  struct process process = {.id = id};
  process.mapped_pages = strtol(rest, &rest, 10);
  process.resident_pages = strtol(rest, &rest, 10);
  process.shared_pages = strtol(rest, &rest, 10);
  return process;
}

/* Such a child shows all its parent's pages as its own. One that was forked differs at least in the
 * pages of files, which it does not inherit. */
static bool is_in_vfork(struct process parent, struct process child) {
  return child.mapped_pages == parent.mapped_pages &&
         child.resident_pages == parent.resident_pages && child.shared_pages == parent.shared_pages;
}

static void add_children(struct family *family, struct process parent) {
  struct cf_arena *arena = &family->arena;
  glob_t lists = {0};
  (void)glob(cf_format(arena, "/proc/%ld/task/*/children", parent.id), GLOB_NOSORT, NULL, &lists);
  for (size_t i = 0; i < lists.gl_pathc; i++) {
    char *rest = read_text(arena, lists.gl_pathv[i]);
    for (long id; (id = strtol(rest, &rest, 10)) > 0;) {
      struct process child = read_process(arena, id);
      if (!is_in_vfork(parent, child))
        CF_APPEND(arena, family->members, family->count, child);
    }
  }
  globfree(&lists);
}

static bool has_several_holders(const struct family *family) {
  long all_pages = 0;
  long most_pages = 0;
  for (size_t i = 1; i < family->count; i++) {
    long own_pages = family->members[i].resident_pages - family->members[i].shared_pages;
    all_pages += own_pages;
    most_pages = CF_MAX(most_pages, own_pages);
  }
  return (all_pages - most_pages) * sysconf(_SC_PAGESIZE) >= NOTABLE_BYTES;
}

static double bytes_at(const char *summary, const char *label) {
  const char *found = strstr(summary, label);
  return found ? 1024 * strtod(found + strlen(label), NULL) : 0;
}

double cf_joint_memory_bytes(pid_t ancestor) {
  struct family family = {0};
  struct cf_arena *arena = &family.arena;
  CF_APPEND(arena, family.members, family.count, read_process(arena, ancestor));
  for (size_t i = 0; i < family.count; i++)
    add_children(&family, family.members[i]);
  double bytes = 0;
  /* For these figures the kernel visits every page, which takes time. */
  for (size_t i = has_several_holders(&family) ? 1 : family.count; i < family.count; i++) {
    const char *summary =
        read_text(arena, cf_format(arena, "/proc/%ld/smaps_rollup", family.members[i].id));
    bytes += bytes_at(summary, "Pss_Anon:") + bytes_at(summary, "Pss_Shmem:");
  }
  cf_arena_release(arena);
  return bytes;
}
