/* Linked into the plugin. It tells the drivers which Clang the plugin is for, and stops any other
 * Clang that gets as far as loading it, which would crash later. */
#include "plugin_stamp.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((used)) static char stamp[] = CF_PLUGIN_STAMP CACHEFRAG_CLANG_MAJOR;

/* Runs before the plugin's own constructors, which call into Clang. */
__attribute__((constructor(101))) static void refuse_other_clang(void) {
  void (*get_version)(unsigned *, unsigned *, unsigned *) = NULL;
  *(void **)&get_version = dlsym(RTLD_DEFAULT, "LLVMGetVersion");
  if (!get_version)
    return;
  unsigned major = 0;
  get_version(&major, NULL, NULL);
  if (major == strtoul(stamp + strlen(CF_PLUGIN_STAMP), NULL, 10))
    return;
  fprintf(stderr, "error: %s, but this is Clang %u; compile with cachefrag-cc or cachefrag-c++\n",
          stamp, major);
  _Exit(EXIT_FAILURE);
}
