#include "cachefrag/copies/build_folders.h"

#include "cachefrag/measure/run.h"
#include "cachefrag/measure/status.h"
#include "support/shell.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct adapter {
  struct cf_arena *arena;
  struct cf_copy *copy;
  char **environment;
};

/* Without these files, a build fails or configures the folder anew. */
static void leave_out(const struct adapter *adapter, const char *folder, const char *configuration,
                      const char *reason) {
  cf_say("cachefrag: left out of the copy: .%s: %s", folder, reason);
  struct cf_arena *arena = adapter->arena;
  const char *path = cf_format(arena, "%s%s", adapter->copy->to, folder);
  cf_remove_tree(cf_format(arena, "%s/%s", path, configuration));
  cf_remove_tree(cf_format(arena, "%s/build.ninja", path));
  const char *makefile = cf_format(arena, "%s/Makefile", path);
  if (cf_find_line_after(arena, "# CMAKE generated file", makefile))
    cf_remove_tree(makefile);
}

static void add_other_name(const struct adapter *adapter, const char *path) {
  struct cf_arena *arena = adapter->arena;
  if (!path || cf_move_paths(arena, &adapter->copy->moves, path) != path)
    return;
  char *start = cf_arena_string(arena, path);
  for (char *slash; (slash = strrchr(start, '/')); *slash = '\0') {
    const char *real = cf_real_path(arena, start);
    if (real && strcmp(real, adapter->copy->from) == 0) {
      cf_add_path_move(arena, &adapter->copy->moves, start, adapter->copy->to);
      return;
    }
  }
}

static const char *in_project(const struct adapter *adapter, const char *folder, const char *name) {
  return cf_format(adapter->arena, "%s%s/%s", adapter->copy->from, folder, name);
}

static const char *in_cmake_cache(const struct adapter *adapter, const char *folder,
                                  const char *name) {
  return cf_find_line_after(adapter->arena, cf_format(adapter->arena, "%s:INTERNAL=", name),
                            in_project(adapter, folder, "CMakeCache.txt"));
}

static void adapt_cmake(const struct adapter *adapter, const char *folder) {
  const char *built_in = in_cmake_cache(adapter, folder, "CMAKE_CACHEFILE_DIR");
  if (built_in && cf_move_paths(adapter->arena, &adapter->copy->moves, built_in) == built_in)
    leave_out(adapter, folder, "CMakeCache.txt",
              cf_format(adapter->arena, "CMake configured it as %s", built_in));
}

/* Null unless the folder's sources are part of the project. */
static const char *copied_meson_sources(const struct adapter *adapter, const char *folder) {
  json_t *info = json_load_file(in_project(adapter, folder, "meson-info/meson-info.json"), 0, NULL);
  const char *sources = cf_real_path(
      adapter->arena,
      json_string_value(json_object_get(json_object_get(info, "directories"), "source")));
  json_decref(info);
  const char *moved =
      sources ? cf_move_paths(adapter->arena, &adapter->copy->moves, sources) : NULL;
  return moved == sources ? NULL : moved;
}

/* The -D flags for those options that name the project. Meson reads a list in JSON's form too. */
static const char *moved_meson_options(const struct adapter *adapter, const char *folder) {
  struct cf_arena *arena = adapter->arena;
  json_t *options =
      json_load_file(in_project(adapter, folder, "meson-info/intro-buildoptions.json"), 0, NULL);
  struct cf_text flags = {.arena = arena};
  cf_text_append(&flags, "", 0);
  for (size_t i = 0; i < json_array_size(options); i++) {
    const json_t *option = json_array_get(options, i);
    const json_t *value = json_object_get(option, "value");
    const char *name = json_string_value(json_object_get(option, "name"));
    char *list = json_is_array(value) ? json_dumps(value, 0) : NULL;
    const char *text = list ? list : json_string_value(value);
    const char *moved = text ? cf_move_paths(arena, &adapter->copy->moves, text) : NULL;
    if (name && moved != text)
      cf_text_printf(&flags, " %s",
                     cf_shell_quoted(arena, cf_format(arena, "-D%s=%s", name, moved)));
    free(list);
  }
  json_decref(options);
  return flags.bytes;
}

/* `meson setup` may pass over the compiler's options. `meson configure` does not, but would write
 * into the project's own folder if it came first. */
static const char *meson_command(struct cf_arena *arena, const char *flags, const char *path,
                                 const char *sources) {
  const char *folder = cf_shell_quoted(arena, path);
  const char *setup = cf_format(arena, "meson setup --reconfigure%s %s %s", flags, folder,
                                cf_shell_quoted(arena, sources));
  return *flags ? cf_format(arena, "%s && meson configure%s %s && %s", setup, flags, folder, setup)
                : setup;
}

/* Meson keeps paths in binary files too, so `meson test` would run the project's own programs. */
static void adapt_meson(const struct adapter *adapter, const char *folder) {
  struct cf_arena *arena = adapter->arena;
  const char *sources = copied_meson_sources(adapter, folder);
  const char *path = cf_format(arena, "%s%s", adapter->copy->to, folder);
  struct cf_run run = {.ending = CF_FAILED};
  if (sources) {
    struct cf_command command = {
        .text = meson_command(arena, moved_meson_options(adapter, folder), path, sources),
        .directory = adapter->copy->to,
        .environment = adapter->environment};
    cf_run_command(&command, INFINITY, NULL, &run);
    if (run.ending == CF_FAILED)
      cf_show_failure(command.text, &run);
  }
  if (run.ending == CF_FAILED)
    leave_out(adapter, folder, "meson-private", "Meson cannot be set up there again");
}

bool cf_add_other_names(struct cf_arena *arena, struct cf_copy *copy) {
  const struct adapter adapter = {arena, copy, NULL};
  size_t known_count = copy->moves.count;
  for (size_t i = 0; i < copy->build_folder_count; i++) {
    const char *folder = copy->build_folders[i].path;
    add_other_name(&adapter, in_cmake_cache(&adapter, folder, "CMAKE_CACHEFILE_DIR"));
    add_other_name(&adapter, in_cmake_cache(&adapter, folder, "CMAKE_HOME_DIRECTORY"));
  }
  return copy->moves.count > known_count;
}

void cf_adapt_build_folders(struct cf_arena *arena, struct cf_copy *copy, char **environment) {
  const struct adapter adapter = {arena, copy, environment};
  for (size_t i = 0; i < copy->build_folder_count; i++) {
    const struct cf_build_folder *folder = &copy->build_folders[i];
    (folder->system == CF_MESON ? adapt_meson : adapt_cmake)(&adapter, folder->path);
  }
}
