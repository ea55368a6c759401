/* cachefrag-cc and cachefrag-c++: Clang, taught -fsanitize=cachefrag. The driver takes its own
 * flags off the command line, adds the plugin and the runtime, and becomes Clang. */
#include "ccache.h"
#include "installation.h"
#include "request.h"
#include "system.h"

#include <string.h>
#include <unistd.h>

/* Makes the object depend on a file in what -MD writes. */
static void add_dependency(struct cf_arguments *command, const char *path) {
  CF_ADD_ARGUMENTS(command, "-Xclang", cf_format(command->arena, "-fdepfile-entry=%s", path));
}

static void add_plugin(struct cf_arguments *command, const struct cf_request *request,
                       const char *plugin) {
  struct cf_arena *arena = command->arena;
  /* Without -Xclang, newer Clangs would also load the plugin into the linker. The remark matches
   * no pass; asking for any gives instructions their source lines without -g. */
  CF_ADD_ARGUMENTS(command, cf_format(arena, "-fplugin=%s", plugin), "-Xclang",
                   cf_format(arena, "-fpass-plugin=%s", plugin), "-Rpass=cachefrag-line-tracking",
                   "-D__SANITIZE_CACHEFRAG__=1");
  if (request->counts_only)
    cf_arguments_add(command, "-fplugin-arg-cachefrag-no-sampling");
  for (size_t i = 0; i < request->ignore_lists.count; i++) {
    const char *path = request->ignore_lists.items[i];
    cf_arguments_add(command, cf_format(arena, "-fplugin-arg-cachefrag-ignorelist=%s", path));
    add_dependency(command, path);
  }
}

static bool may_need_runtime(const struct cf_request *request) {
  /* The mere offer of a shared library would give such a program a dynamic loader. */
  bool is_freestanding = request->omits_libc && !request->names_libc && !request->is_shared;
  return request->links && !request->foreign_target && (request->instruments || !is_freestanding);
}

/* The runtime for another processor is optional, and a plain link must not miss it. */
static bool has_runtime(const struct cf_request *request,
                        const struct cf_installation *installation) {
  if (!*request->runtime_folder || access(installation->shared_runtime, F_OK) == 0)
    return true;
  if (request->instruments)
    cf_driver_fail("cachefrag was built without its runtime for %s (%s is missing); install the "
                   "cross toolchain and build cachefrag again",
                   request->runtime_folder, installation->shared_runtime);
  return false;
}

/* The linker takes the runtime only if an object refers to it. The shared one has no soname, so the
 * program records its full path and needs no rpath. */
static void add_runtime(struct cf_arguments *command, const struct cf_request *request,
                        const struct cf_installation *installation) {
  bool from_archive = request->is_static || request->embeds_runtime;
  cf_arguments_add(command, "-Wl,--push-state,--as-needed,--no-whole-archive");
  if (from_archive)
    CF_ADD_ARGUMENTS(command, "-Xlinker", installation->static_runtime);
  else
    CF_ADD_ARGUMENTS(command, "-Wl,-Bdynamic", "-Xlinker", installation->shared_runtime);
  if (from_archive && request->omits_libc)
    cf_arguments_add(command, "-lc");
  cf_arguments_add(command, "-Wl,--pop-state");

  /* A copy of the runtime serves the libraries that are loaded later, and outlives dlclose. */
  if (request->embeds_runtime && !request->is_static)
    cf_arguments_add(command, "-Wl,--export-dynamic-symbol=__cachefrag_*");
  /* The objects may need it even where this command does not instrument. */
  if (from_archive && request->is_shared && (request->instruments || !request->has_other_sanitizer))
    cf_arguments_add(command, "-Wl,-z,nodelete");
}

static struct cf_arguments clang_command(struct cf_arena *arena, const struct cf_request *request) {
  if (request->instruments && request->foreign_target)
    cf_driver_fail("-fsanitize=cachefrag does not support '%s': its runtime is for 64-bit Linux "
                   "with glibc, on this machine's processor or AArch64",
                   request->foreign_target);
  struct cf_installation installation =
      cf_installation_find(arena, request->foreign_target ? "" : request->runtime_folder);
  uint64_t plugin_hash =
      request->instruments ? cf_installation_check_plugin(arena, &installation) : 0;
  bool is_cached = request->instruments && cf_is_run_by_ccache(arena);

  struct cf_arguments command = {.arena = arena};
  CF_ADD_ARGUMENTS(&command, "--start-no-unused-arguments", "-isystem",
                   installation.include_directory);
  if (request->instruments)
    add_plugin(&command, request, installation.plugin);
  /* In its depend mode, ccache hashes the dependencies instead of running the preprocessor. */
  if (is_cached)
    add_dependency(&command, installation.plugin);
  cf_arguments_add(&command, "--end-no-unused-arguments");

  cf_arguments_add_all(&command, &request->for_clang);
  if (may_need_runtime(request) && has_runtime(request, &installation))
    add_runtime(&command, request, &installation);
  if (is_cached && request->preprocesses_only)
    cf_add_ccache_key(&command, CACHEFRAG_CLANG, request, plugin_hash);
  return command;
}

int main(int argc, char **argv) {
  struct cf_arena arena = {0};
  struct cf_arguments arguments = {.arena = &arena};
  for (int i = 1; i < argc; i++)
    cf_arguments_expand(&arguments, argv[i]);

  /* -cc1 and -cc1as go past Clang's own driver, and have to come first. */
  if (arguments.count && strncmp(arguments.items[0], "-cc1", strlen("-cc1")) == 0)
    cf_execute(CACHEFRAG_CLANG, &arguments);

  struct cf_request request = cf_request_parse(&arguments, CACHEFRAG_CLANG);
  struct cf_arguments command = clang_command(&arena, &request);
  cf_execute(CACHEFRAG_CLANG, &command);
}
