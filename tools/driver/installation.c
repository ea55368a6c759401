#include "installation.h"

#include "plugin_stamp.h"
#include "support/numbers.h"
#include "system.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

struct cf_installation cf_installation_find(struct cf_arena *arena, const char *runtime_folder) {
  char *driver = cf_program_path(arena, "self");
  if (!driver)
    cf_driver_fail("cannot find its own path in /proc: %s", strerror(errno));
  const char *directory = cf_format(arena, "%s/lib/cachefrag", dirname(dirname(driver)));
  const char *runtime =
      *runtime_folder ? cf_format(arena, "%s/%s", directory, runtime_folder) : directory;
  return (struct cf_installation){
      .plugin = cf_format(arena, "%s/cachefrag-plugin.so", directory),
      .shared_runtime = cf_format(arena, "%s/libcachefrag.so", runtime),
      .static_runtime = cf_format(arena, "%s/libcachefrag.a", runtime),
      .include_directory = cf_format(arena, "%s/include", directory),
  };
}

uint64_t cf_installation_check_plugin(struct cf_arena *arena,
                                      const struct cf_installation *installation) {
  /* The resource directory's name holds the major version, so it is gone after an upgrade. */
  if (access(CACHEFRAG_CLANG_RESOURCES, F_OK) != 0)
    cf_driver_fail("the plugin is for Clang %s, which is no longer installed (%s is missing); "
                   "install it, or rebuild cachefrag for the Clang you have",
                   CACHEFRAG_CLANG_MAJOR, CACHEFRAG_CLANG_RESOURCES);

  struct cf_text plugin = {.arena = arena};
  if (!cf_append_file(&plugin, installation->plugin))
    cf_driver_fail("cannot read the plugin %s: %s", installation->plugin, strerror(errno));
  const char *stamp =
      memmem(plugin.bytes, plugin.size_bytes, CF_PLUGIN_STAMP, strlen(CF_PLUGIN_STAMP));
  if (!stamp)
    cf_driver_fail("%s is not cachefrag's plugin; reinstall cachefrag", installation->plugin);
  const char *plugin_major = stamp + strlen(CF_PLUGIN_STAMP);
  if (strcmp(plugin_major, CACHEFRAG_CLANG_MAJOR) != 0)
    cf_driver_fail("%s is for Clang %.8s, but this driver runs Clang %s; reinstall cachefrag",
                   installation->plugin, plugin_major, CACHEFRAG_CLANG_MAJOR);
  return cf_hash_bytes(plugin.bytes, plugin.size_bytes);
}
