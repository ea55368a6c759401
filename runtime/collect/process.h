/* The runtime's state for the whole process, and the one way in to it. */
#ifndef CF_COLLECT_PROCESS_H
#define CF_COLLECT_PROCESS_H

#include "collect/options.h"
#include "collect/shield.h"

#include <stdatomic.h>
#include <sys/types.h>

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

/* Lets one report run at a time. It is taken behind the shield, and before the lock. */
void cf_lock_reporting(void);
void cf_unlock_reporting(void);

/* The exit report runs after the host's destructors. Other threads, which would have had no time
 * left, could use what those destroyed. So from this call on they wait when they next count. It
 * needs the shield but not the lock. */
void cf_hold_other_threads(void);
bool cf_caller_is_held(void);

/* Reads the options and opens the profile. Only the first call does anything. */
void cf_process_start(void);
bool cf_process_is_started(void);

/* The process that this memory belongs to, which for a vfork child is its parent. */
pid_t cf_process_owner(void);

/* Whether the calling process has run instrumented code, and so has a profile of its own. */
bool cf_process_has_profile(void);

#endif
