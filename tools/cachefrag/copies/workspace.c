#include "cachefrag/copies/workspace.h"

#include "cachefrag/copies/build_folders.h"
#include "cachefrag/copies/copy.h"
#include "cachefrag/copies/toolchain.h"
#include "cachefrag/measure/status.h"
#include "common/failure.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *open_path;

void cf_close_workspace(void) {
  if (open_path)
    cf_remove_tree(open_path);
  open_path = NULL;
}

/* The path goes into makefiles and commands, whose rules of quoting are not known. */
static bool needs_quotes(const char *path) {
  for (const unsigned char *next = (const unsigned char *)path; *next; next++)
    if (*next < 0x80 && !isalnum(*next) && !strchr("/._-+", *next))
      return true;
  return false;
}

static const char *make_folder(struct cf_arena *arena) {
  const char *chosen = getenv("TMPDIR");
  chosen = chosen && *chosen ? chosen : P_tmpdir;
  const char *parent = cf_real_path(arena, chosen);
  if (parent && needs_quotes(parent)) {
    cf_say("cachefrag: working in " P_tmpdir ", since %s would need quotes in a makefile", parent);
    chosen = P_tmpdir;
    parent = cf_real_path(arena, chosen);
  }
  const char *path = parent ? mkdtemp(cf_format(arena, "%s/cachefrag-XXXXXX", parent)) : NULL;
  if (!path)
    cf_fail("cannot make a folder in %s: %s; set TMPDIR to another", chosen, strerror(errno));
  return path;
}

static const char *parked_path(struct cf_arena *arena, const struct cf_workspace *workspace,
                               cf_tree tree) {
  return cf_format(arena, "%s/%u", workspace->path, tree);
}

bool cf_note_write_error(struct cf_workspace *workspace) {
  workspace->trouble =
      cf_format(workspace->arena, "cannot write in %s: %s", workspace->path, strerror(errno));
  return false;
}

bool cf_use_tree(struct cf_workspace *workspace, cf_tree tree) {
  cf_tree old = workspace->tree_in_use;
  if (tree == old)
    return true;
  struct cf_arena scratch = cf_arena_scratch(workspace->arena);
  if (!old || rename(workspace->tree_path, parked_path(&scratch, workspace, old)) == 0) {
    bool is_moved =
        tree && rename(parked_path(&scratch, workspace, tree), workspace->tree_path) == 0;
    workspace->tree_in_use = is_moved ? tree : CF_NO_TREE;
  }
  bool is_in_use = workspace->tree_in_use == tree || cf_note_write_error(workspace);
  cf_arena_release(&scratch);
  return is_in_use;
}

void cf_discard_tree(struct cf_workspace *workspace, cf_tree tree) {
  if (tree == CF_NO_TREE)
    return;
  bool is_in_use = tree == workspace->tree_in_use;
  cf_remove_tree(is_in_use ? workspace->tree_path : parked_path(workspace->arena, workspace, tree));
  if (is_in_use)
    workspace->tree_in_use = CF_NO_TREE;
}

static cf_tree copy_into_use(struct cf_workspace *workspace, struct cf_copy *copy) {
  if (!cf_use_tree(workspace, CF_NO_TREE))
    return CF_NO_TREE;
  copy->to = workspace->tree_path;
  workspace->tree_in_use = ++workspace->last_tree;
  const char *error = cf_copy_tree(workspace->arena, copy);
  if (error)
    workspace->trouble = error;
  if (error || cf_must_stop())
    cf_discard_tree(workspace, workspace->tree_in_use);
  return workspace->tree_in_use;
}

cf_tree cf_new_tree(struct cf_workspace *workspace, const struct cf_path_moves *moves) {
  const char *snapshot = parked_path(workspace->arena, workspace, CF_SNAPSHOT_TREE);
  return copy_into_use(workspace, &(struct cf_copy){.from = snapshot, .moves = *moves});
}

static bool take_snapshot(struct cf_workspace *workspace) {
  struct cf_copy copy = {
      .from = workspace->project_path, .left_out = workspace->path, .moves = workspace->into_tree};
  if (!copy_into_use(workspace, &copy))
    return false;
  if (cf_add_other_names(workspace->arena, &copy)) {
    cf_discard_tree(workspace, CF_SNAPSHOT_TREE);
    workspace->last_tree = CF_NO_TREE;
    workspace->into_tree = copy.moves;
    copy = (struct cf_copy){.from = copy.from, .left_out = copy.left_out, .moves = copy.moves};
    if (!copy_into_use(workspace, &copy))
      return false;
  }
  workspace->environment = cf_move_environment(workspace->arena, &workspace->into_tree, environ);
  cf_adapt_build_folders(workspace->arena, &copy, workspace->environment);
  return true;
}

bool cf_open_workspace(struct cf_arena *arena, struct cf_workspace *workspace) {
  *workspace = (struct cf_workspace){.arena = arena, .project_path = cf_real_path(arena, ".")};
  if (!workspace->project_path)
    cf_fail("cannot name the working directory: %s", strerror(errno));
  if (strcmp(workspace->project_path, "/") == 0)
    cf_fail("tune copies the working directory, so run it in the project's folder and not in /");
  (void)clock_gettime(CLOCK_REALTIME, &workspace->start_date);
  (void)atexit(cf_close_workspace);
  workspace->path = open_path = make_folder(arena);
  workspace->tree_path = cf_format(arena, "%s/project", workspace->path);

  /* Builds also record the path by which the shell came here, through links. */
  const char *shell_path = getenv("PWD");
  const char *real_shell_path = cf_real_path(arena, shell_path);
  if (shell_path && shell_path[0] == '/' && real_shell_path &&
      strcmp(real_shell_path, workspace->project_path) == 0)
    cf_add_path_move(arena, &workspace->into_tree, shell_path, workspace->tree_path);
  cf_add_path_move(arena, &workspace->into_tree, workspace->project_path, workspace->tree_path);
  return take_snapshot(workspace) && !cf_must_stop();
}
