#include "common/other_programs.h"

#include "common/failure.h"
#include "support/text.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

char *cf_installed_path(struct cf_arena *arena, const char *relative_path) {
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program))
    cf_fail("cannot find its own path in /proc: %s", strerror(errno));
  const char *prefix = dirname(dirname(program));
  return cf_format(arena, "%s/%s", strcmp(prefix, "/") == 0 ? "" : prefix, relative_path);
}
