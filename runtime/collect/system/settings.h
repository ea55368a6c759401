/* Turns the host's environment into cf_options. */
#ifndef CF_COLLECT_SYSTEM_SETTINGS_H
#define CF_COLLECT_SYSTEM_SETTINGS_H

#include "collect/system/options.h"

#include <stddef.h>

/* Constant once the runtime has started. Its paths are absolute. */
extern struct cf_options cf_options;

/* How much of cf_options.profile is the working directory, in which a %p means nothing. */
extern size_t cf_profile_directory_bytes;

/* Whether the L1 cache's size and ways in cf_options are this machine's, and not the user's. */
extern bool cf_has_own_cache;

/* Also opens the log, and prints the help and the warnings that the options call for. */
void cf_settings_load(void);

#endif
