/* The bursts that the profile keeps, and the work that each stands for. Every tick that is credited
 * belongs to one kept burst at all times, so the profile of a killed or running process scales as
 * well as a finished one's. Every call needs the lock.
 *
 * A few phases of a run often hold most of its misses, and a hundred bursts hit them too often or
 * too seldom. The sampler's polls are far more frequent, and know which function runs. So work goes
 * to a burst that began in the same function, where the caller names one. Functions are numbered
 * from 1. */
#ifndef CF_COLLECT_SAMPLER_SLOTS_H
#define CF_COLLECT_SAMPLER_SLOTS_H

#include "profile/format.h"

#include <stdbool.h>

enum { CF_SLOT_ENCODED_BYTES = 120 << 10 };

/* One burst; it goes stale when the burst is dropped. All zeros refers to none. */
struct cf_burst_reference {
  uint32_t slot, serial;
};

/* A burst's latest batches that all ended in one function. */
struct cf_stay {
  uint32_t function;
  uint64_t ticks;
};

/* Needs no lock. The batch that entered the function may have spent all its ticks elsewhere. */
static inline void cf_note_batch(struct cf_stay *stay, uint32_t function, uint64_t ticks) {
  *stay = (struct cf_stay){function, stay->function == function ? stay->ticks + ticks : 0};
}

/* Where one thread's work is credited. All zeros is a new thread's. */
struct cf_account {
  struct cf_burst_reference burst;
  uint64_t credited_ticks; /* to that burst, since it was chosen */
  struct cf_stay stay;     /* of the burst under way */
  uint32_t burst_function; /* where the burst under way began, or 0 */
  bool is_borrowed;        /* the burst is another thread's, for want of its own */
  bool has_traced;
};

/* Credits work that was not traced. */
void cf_slots_credit(struct cf_account *account, uint64_t ticks);

/* The same for work in a known function. Only for a process with one thread, since all bursts of a
 * round must weigh alike. */
void cf_slots_credit_function(struct cf_account *account, uint32_t function, uint64_t ticks);

/* Keeps a burst, dropping an older round if there is no room. It works out the checksum and the
 * represented ticks. */
void cf_slots_keep(struct cf_account *account, const struct cf_burst_chunk *header,
                   const uint8_t *encoded);

/* For a thread that ends: its last burst will stand for new threads that trace none. */
void cf_slots_bequeath(const struct cf_account *account);

/* Drops every burst. */
void cf_slots_empty(void);

/* In a forked child: lets go of the parent's chunks. */
void cf_slots_forget(void);

#endif
