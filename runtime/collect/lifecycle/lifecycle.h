/* The collector's top layer: what happens when the process starts, forks or exits, and when a
 * thread starts or ends. Instrumented code arrives in entry_points.c. The layers below it are, from
 * the lowest: system, loader, store (the profile), count, sample and heap. Each has a header of its
 * own name.
 *
 * In go the calls of cachefrag_abi.h; out come the chunks of a profile (profile/format.h):
 *
 *   __cachefrag_register   a unit was loaded       count/ copies its tables into the profile
 *   __cachefrag_attach     a thread would count    count/ gives it a block of counters
 *   __cachefrag_sample     its countdown ran out   sample/ starts, continues or ends a burst
 *   __cachefrag_allocated  it has allocated        heap/ follows that until __cachefrag_freeing
 *
 * Nothing is set up before it is needed. The first unit's constructor starts the runtime, a thread
 * is registered when it first calls in, and so is a forked child. */
#ifndef CF_COLLECT_LIFECYCLE_H
#define CF_COLLECT_LIFECYCLE_H

#include "collect/count/threads.h"

/* Reads the options and opens the profile. Only the first call does anything. */
void cf_process_start(void);
bool cf_process_is_started(void);

/* Whether the calling process has run instrumented code, and so has a profile of its own. */
bool cf_process_has_profile(void);

/* Enters the runtime and takes the lock; safe in a signal handler. It costs two system calls.
 * Returns false, having done nothing, before the runtime has started and in host code that the
 * runtime itself called. In a forked child it first drops what belongs to the parent, so read no
 * state of the runtime before it. */
bool cf_enter_and_lock(struct cf_host_state *host);
void cf_unlock_and_leave(const struct cf_host_state *host);

/* With the lock: registers the unit and the calling thread, unless they are already. Returns the
 * thread's record, or null if either cannot be. */
struct cf_thread *cf_register_caller(struct cf_unit_handle *unit);

/* The exit report runs after the host's destructors. Other threads, which would have had no time
 * left, could use what those destroyed. So from this call on they wait when they next count. It
 * needs the lock. */
void cf_stop_other_threads(void);

#endif
