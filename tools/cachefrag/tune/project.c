#include "cachefrag/tune/project.h"

#include "cachefrag/copies/copy.h"
#include "cachefrag/copies/toolchain.h"
#include "cachefrag/measure/status.h"
#include "cachefrag/tune/thresholds.h"
#include "common/failure.h"
#include "common/other_programs.h"
#include "support/shell.h"

#include <errno.h>
#include <glob.h>
#include <malloc.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

static const char *in_workspace(const struct cf_project *project, const char *name) {
  return cf_format(project->workspace.arena, "%s/%s", project->workspace.path, name);
}

static bool cut_short(struct cf_project *project) {
  project->run.ending = CF_CUT_SHORT;
  return false;
}

static bool fail_to_write(struct cf_project *project) {
  cf_note_write_error(&project->workspace);
  return cut_short(project);
}

/* A compiler that runs out of room removes what it wrote, so its words count as well. */
static bool is_disk_full(const struct cf_project *project) {
  struct statvfs disk;
  return strcasestr(project->run.last_words, strerror(ENOSPC)) ||
         strcasestr(project->run.last_words, strerror(EDQUOT)) ||
         (statvfs(project->workspace.path, &disk) == 0 && disk.f_blocks > 0 &&
          disk.f_bavail * disk.f_frsize < CF_FULL_DISK_BYTES);
}

static bool run_in(struct cf_project *project, cf_tree tree, const struct cf_command *command,
                   double max_seconds, struct cf_capture *capture) {
  if (!cf_use_tree(&project->workspace, tree))
    return cut_short(project);
  cf_run_command(command, max_seconds, capture, &project->run);
  if (project->run.ending == CF_FAILED && is_disk_full(project)) {
    cf_show_failure(project->run_text, &project->run);
    project->workspace.trouble = "the disk is full; TMPDIR says where the copies go";
    return cut_short(project);
  }
  return project->run.ending == CF_SUCCEEDED;
}

static bool run_tool(struct cf_project *project, cf_tree tree, const char *text,
                     struct cf_capture *capture) {
  project->run_text = text;
  return run_in(project, tree,
                &(struct cf_command){.text = text, .directory = project->workspace.tree_path},
                INFINITY, capture);
}

bool cf_take_step(struct cf_project *project, const struct cf_variant *variant, enum cf_step step) {
  project->run_text = project->commands[step];
  double max_seconds = variant == &project->profiled ? INFINITY : project->max_seconds[step];
  return run_in(project, variant->tree, &variant->commands[step], max_seconds, NULL);
}

static bool copy_project(struct cf_project *project, struct cf_variant *variant,
                         const struct cf_toolchain *toolchain) {
  struct cf_workspace *workspace = &project->workspace;
  *variant = (struct cf_variant){.tree = cf_new_tree(workspace, &toolchain->moves)};
  for (enum cf_step step = 0; step < CF_STEP_COUNT; step++) {
    if (!project->commands[step])
      continue;
    const char *text =
        cf_move_paths(workspace->arena, &workspace->into_tree, project->commands[step]);
    variant->commands[step] =
        (struct cf_command){.text = cf_move_paths(workspace->arena, &toolchain->moves, text),
                            .directory = workspace->tree_path,
                            .environment = toolchain->environment};
  }
  return variant->tree || cut_short(project);
}

static bool add_stand_ins(struct cf_project *project, struct cf_toolchain *toolchain,
                          const char *flags) {
  struct cf_workspace *workspace = &project->workspace;
  const char *name = cf_format(workspace->arena, "compilers-%u", workspace->last_tree + 1);
  return cf_add_stand_ins(workspace->arena, toolchain, in_workspace(project, name), flags) ||
         fail_to_write(project);
}

/* Patching a fresh copy also proves that the patch fits the user's tree. */
static bool apply_patch(struct cf_project *project, cf_tree tree, const char *patch) {
  const char *path = in_workspace(project, "patch");
  if (!cf_write_new_file(path, patch, DEFFILEMODE))
    return fail_to_write(project);
  return run_tool(project, tree,
                  cf_format(project->workspace.arena, "patch -p1 --force --fuzz=0 -i %s", path),
                  NULL);
}

bool cf_new_variant(struct cf_project *project, struct cf_variant *variant, const char *patch,
                    const char *flags) {
  *variant = (struct cf_variant){0};
  struct cf_toolchain toolchain = {.environment = project->workspace.environment};
  return (!flags || add_stand_ins(project, &toolchain, flags)) &&
         copy_project(project, variant, &toolchain) &&
         (!patch || apply_patch(project, variant->tree, patch));
}

void cf_discard_variant(struct cf_project *project, struct cf_variant *variant) {
  cf_discard_tree(&project->workspace, variant->tree);
  variant->tree = CF_NO_TREE;
}

static void add_runtime_options(struct cf_arena *arena, struct cf_command *command,
                                const char *options) {
  static const char name[] = "CACHEFRAG_OPTIONS";
  const char *all = cf_format(arena, "%s:report=0:exitcode=0:%s",
                              cf_variable(command->environment, name), options);
  command->environment = cf_with_variable(arena, command->environment, name, all);
}

static const char *profile_glob(const struct cf_project *project) {
  return in_workspace(project, "profile.*");
}

bool cf_profile_project(struct cf_project *project) {
  struct cf_arena *arena = project->workspace.arena;
  struct cf_variant *profiled = &project->profiled;
  struct cf_toolchain toolchain = {.environment = project->workspace.environment};
  cf_begin_step("building it with -fsanitize=cachefrag");
  if (!add_stand_ins(project, &toolchain, NULL) || !copy_project(project, profiled, &toolchain))
    return false;
  add_runtime_options(arena, &profiled->commands[CF_BUILD_STEP], "");
  add_runtime_options(arena, &profiled->commands[CF_RUN_STEP],
                      cf_format(arena, "profile=%s", in_workspace(project, "profile.%p")));
  if (!cf_take_step(project, profiled, CF_BUILD_STEP))
    return false;
  cf_begin_step("profiling it");
  if (!cf_take_step(project, profiled, CF_RUN_STEP))
    return false;
  /* By this, `apply` knows how far to search for code that was not compiled. */
  (void)mkdir(cf_format(arena, "%s/.git", project->workspace.tree_path), S_IRWXU);
  return true;
}

bool cf_has_profile(const struct cf_project *project) {
  glob_t found = {0};
  bool has_any = glob(profile_glob(project), GLOB_NOSORT, NULL, &found) == 0;
  globfree(&found);
  return has_any;
}

/* In a process of its own, an analysis can be interrupted, and leaves this one small. */
static bool run_cachefrag(struct cf_project *project, const char *arguments,
                          struct cf_capture *capture) {
  struct cf_arena *arena = project->workspace.arena;
  struct cf_text text = {.arena = arena};
  cf_text_printf(&text, "%s %s", cf_shell_quoted(arena, cf_installed_path(arena, "bin/cachefrag")),
                 arguments);
  if (project->suppressions_path)
    cf_text_printf(&text, " --suppressions=%s", cf_shell_quoted(arena, project->suppressions_path));
  cf_text_printf(&text, " %s", profile_glob(project));
  cf_text_append(&capture->output, "", 0);
  cf_text_append(&capture->errors, "", 0);
  return run_tool(project, project->profiled.tree, text.bytes, capture);
}

bool cf_find_candidates(struct cf_project *project, double peak_bytes, struct cf_candidates *list) {
  cf_begin_step("analysing the profile");
  struct cf_arena scratch = cf_arena_scratch(project->workspace.arena);
  struct cf_capture printed = {.output.arena = &scratch, .errors.arena = &scratch};
  bool has_report = run_cachefrag(project, "report --format=json", &printed);
  if (has_report) {
    json_error_t error;
    json_t *report = json_loadb(printed.output.bytes, printed.output.size_bytes, 0, &error);
    if (!report)
      cf_fail("cannot read the report: %s", error.text);
    *list = cf_list_candidates(project->workspace.arena, report, peak_bytes);
    json_decref(report);
  }
  /* No command's peak of memory is measured as less than what this process holds. */
  cf_arena_release(&scratch);
  malloc_trim(0);
  return has_report;
}

bool cf_make_patch(struct cf_project *project, struct cf_candidate *const *changes, uint32_t count,
                   const char **patch, const char **remarks) {
  struct cf_arena *arena = project->workspace.arena;
  struct cf_text arguments = {.arena = arena};
  cf_text_printf(&arguments, "apply");
  for (uint32_t i = 0; i < count; i++)
    cf_text_printf(&arguments, " --only=%s:%s", changes[i]->kind,
                   cf_shell_quoted(arena, changes[i]->pattern));
  struct cf_capture printed = {.output.arena = arena, .errors.arena = arena};
  bool is_made = run_cachefrag(project, arguments.bytes, &printed);
  *patch = printed.output.bytes;
  *remarks = printed.errors.bytes;
  return is_made;
}
