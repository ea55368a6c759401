/* The drivers take Clang's command line with -fsanitize=cachefrag, and run Clang without it. They
 * expand response files (arguments.h), and sort the flags into a request: cachefrag's own, and what
 * Clang will do with the rest. main.c then adds the plugin and the runtime (installation.h):
 *
 *   cachefrag-cc -fsanitize=cachefrag a.c
 *   clang -fplugin=cachefrag-plugin.so -fpass-plugin=cachefrag-plugin.so a.c libcachefrag.so */
#ifndef CF_DRIVER_REQUEST_H
#define CF_DRIVER_REQUEST_H

#include "arguments.h"

#include <stdbool.h>

struct cf_request {
  struct cf_arguments for_clang; /* the command line less the flags that Clang does not know */
  struct cf_arguments ignore_lists;
  bool instruments;
  bool counts_only;
  bool preprocesses_only;
  bool has_other_sanitizer;   /* anywhere on the command line */
  bool links;                 /* a program or a shared library, which `-r` does not make */
  bool is_shared;             /* -shared */
  bool is_static;             /* -static or -static-pie, or the linker's flags to that effect */
  bool embeds_runtime;        /* -static-libsan */
  bool omits_libc;            /* -nostdlib, or another flag that leaves it out */
  bool names_libc;            /* -lc */
  const char *foreign_target; /* as the user named it, if the runtime cannot serve it */
  const char *runtime_folder; /* otherwise, as cf_runtime_folder_for gives it */
};

/* `clang` is the path of the compiler, beside which it looks for configuration files. */
struct cf_request cf_request_parse(const struct cf_arguments *arguments, const char *clang);

#endif
