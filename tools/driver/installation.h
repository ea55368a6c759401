/* Where the parts of cachefrag are. They are found from the driver's own real path, so a build or
 * install tree can be moved, and the drivers can be reached through links. */
#ifndef CF_DRIVER_INSTALLATION_H
#define CF_DRIVER_INSTALLATION_H

#include "support/arena.h"

#include <stdint.h>

struct cf_installation {
  const char *plugin;
  const char *shared_runtime;
  const char *static_runtime;
  const char *include_directory; /* holds the public header and nothing else */
};

/* `runtime_folder` is the subfolder for another processor, or empty. */
struct cf_installation cf_installation_find(struct cf_arena *arena, const char *runtime_folder);

/* Ends the process with a message unless Clang can load the plugin. Returns the plugin's hash. */
uint64_t cf_installation_check_plugin(struct cf_arena *arena,
                                      const struct cf_installation *installation);

#endif
