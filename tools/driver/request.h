/* What a command line asks for: cachefrag's own flags, and what Clang will do with the rest. */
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
  bool links;                 /* a program or a shared library, which `-r` does not make */
  bool is_shared;             /* -shared */
  bool is_static;             /* -static or -static-pie */
  bool embeds_runtime;        /* -static-libsan */
  bool omits_libc;            /* -nostdlib and its kin */
  bool names_libc;            /* -lc */
  const char *foreign_target; /* as the user named it, if the runtime cannot serve it */
};

struct cf_request cf_request_parse(const struct cf_arguments *arguments);

#endif
