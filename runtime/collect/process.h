/* The runtime's state for the whole process, and the one way in to it. */
#ifndef CF_COLLECT_PROCESS_H
#define CF_COLLECT_PROCESS_H

#include "collect/options.h"
#include "collect/shield.h"

#include <stdatomic.h>

/* Constant once cf_enter has succeeded. Its paths are absolute. */
extern struct cf_options cf_options;

/* Set between cachefrag_pause and cachefrag_resume. Changes only under the lock. */
extern atomic_bool cf_paused;

/* Raises the shield and takes the runtime's only lock; safe in a signal handler. It costs two
 * system calls. Returns false, having done nothing, before the first unit's constructor has run and
 * in host code that the runtime itself called. In a forked child it first drops what belongs to the
 * parent, so read no state of the runtime before it. */
bool cf_enter(struct cf_shield *shield);
void cf_leave(struct cf_shield *shield);

/* The lock alone, for code that is already behind the shield. */
void cf_lock(void);
void cf_unlock(void);

/* Reads the options and opens the profile. Only the first call does anything. */
void cf_process_start(void);

/* Whether the runtime has started, and the caller is not a vfork child in its parent's memory. */
bool cf_process_is_own(void);

#endif
