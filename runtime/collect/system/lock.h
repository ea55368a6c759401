/* The runtime's locks, and the few facts that say which process its state belongs to. They lie in a
 * page that the kernel zeroes in a child, however it was forked. So the child finds the locks free,
 * and fork never has to wait for them. */
#ifndef CF_COLLECT_SYSTEM_LOCK_H
#define CF_COLLECT_SYSTEM_LOCK_H

#include "collect/system/system.h"

struct cf_fork_page {
  atomic_uint lock;           /* "the lock": it guards all of the collector's state */
  atomic_uint reporting_lock; /* lets one report run at a time; taken before the other */
  atomic_uint is_exiting;     /* the exit report has begun, so other threads wait */
  pid_t owner;                /* 0 in a forked child that still has its parent's state */
  bool has_profile;           /* false in a forked child until it runs instrumented code */
  /* The census of the heap has its own lock; see collect/heap/heap.h. */
  atomic_uint census_lock;
  atomic_bool census_lock_is_stuck, has_census;
};

/* Null until the runtime has started. All that follows needs it. */
extern struct cf_fork_page *_Atomic cf_fork_page;

/* Makes the page, with the lock held, but leaves publishing it to the caller. Null on failure. */
struct cf_fork_page *cf_fork_page_create(void);

/* The caller must be inside the runtime, where no signal handler can interrupt it. */
void cf_lock(void);
void cf_unlock(void);
void cf_lock_reporting(void);
void cf_unlock_reporting(void);

/* The process that this memory belongs to, which for a vfork child is its parent. */
pid_t cf_process_owner(void);

/* From now on cf_must_wait_for_exit is true in every other thread. */
void cf_announce_exit(void);
bool cf_must_wait_for_exit(void);

/* Waits for the process to end. The caller may own a lock that the exiting thread needs, so after a
 * few seconds all threads go on. */
void cf_wait_for_exit(void);

#endif
