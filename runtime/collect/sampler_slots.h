/* The bursts that the profile keeps, and the work that each stands for. Every tick that is credited
 * belongs to one kept burst at all times, so the profile of a killed or running process scales as
 * well as a finished one's. Every call needs the lock. */
#ifndef CF_COLLECT_SAMPLER_SLOTS_H
#define CF_COLLECT_SAMPLER_SLOTS_H

#include "profile/format.h"

#include <stdbool.h>

enum { CF_SLOT_ENCODED_BYTES = 120 << 10 };

/* One burst; it goes stale when the burst is dropped. All zeros refers to none. */
struct cf_burst_reference {
  uint32_t slot, serial;
};

/* Where one thread's work is credited. All zeros is a new thread's. */
struct cf_account {
  struct cf_burst_reference burst;
  uint64_t credited_ticks; /* to that burst, since it was chosen */
  bool is_borrowed;        /* the burst is another thread's, for want of its own */
  bool has_traced;
};

/* Credits work that was not traced. */
void cf_slots_credit(struct cf_account *account, uint64_t ticks);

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
