/* Keeps ccache from handing out a stale object.
 *
 * An instrumented object depends on things that ccache does not look at: the plugin, the ignore
 * lists, the directory it was compiled in, and every byte of its sources, comments included. (It
 * records the last two for `cachefrag apply`.) */
#ifndef CF_DRIVER_CCACHE_H
#define CF_DRIVER_CCACHE_H

#include "request.h"

#include <stdint.h>

bool cf_is_run_by_ccache(struct cf_arena *arena);

/* For ccache's run of the preprocessor, whose output is the key to its cache: extends the command
 * so that the output holds a hash of all those things. */
void cf_add_ccache_key(struct cf_arguments *command, const char *clang,
                       const struct cf_request *request, uint64_t plugin_hash);

#endif
