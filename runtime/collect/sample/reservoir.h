/* The bursts that the profile keeps, and their weights: the work that each stands for. The
 * reservoir has a fixed number of slots, and merges two rounds when it is full. All work is
 * attributed to a kept burst at all times, so the profile of a killed or running process scales up
 * as well as a finished one's. Every call needs the lock.
 *
 * Work goes to the thread's latest burst, and its next burst takes half of that over:
 *
 *   [A: 10] ... 100 untraced ... [B: 10]      A stands for 10 + 50, and B for 50 + 10
 *
 * A few phases of a run often hold most of its misses, and a hundred bursts hit them too often or
 * too seldom. Polls are far more frequent, and know which function runs. So in a process with one
 * thread, work goes to the latest burst of the same function instead. A burst's function is where
 * it began, unless it moved on to another and did most of its work there. Functions are numbered
 * from 1, and 0 means none. */
#ifndef CF_COLLECT_SAMPLE_RESERVOIR_H
#define CF_COLLECT_SAMPLE_RESERVOIR_H

#include "profile/format.h"

#include <stdbool.h>

/* The room for one burst: about 4 bytes for each of its events. */
enum { CF_SLOT_ENCODED_BYTES = 120 << 10 };

/* One burst; it goes stale when the burst is dropped. All zeros refers to none. */
struct cf_burst_reference {
  uint32_t slot, serial;
};

struct cf_function_work {
  uint32_t function;
  uint64_t work;
};

/* Which burst one thread's work is attributed to. All zeros is a new thread's. */
struct cf_attribution {
  struct cf_burst_reference burst;
  uint64_t attributed_work; /* to that burst, since it was chosen */
  /* Of the burst under way: the function that it is in now, with its work since it got there. */
  struct cf_function_work final_function;
  uint32_t first_function; /* where the burst under way began */
  bool is_of_other_thread; /* `burst` is, since this thread has none that is kept */
  bool has_traced;
};

/* Notes the function in which a batch ended. The batch that entered it may have done all its work
 * elsewhere, and so adds none. Needs no lock. */
static inline void cf_attribution_note_batch(struct cf_attribution *attribution, uint32_t function,
                                             uint64_t work) {
  struct cf_function_work *last = &attribution->final_function;
  *last = (struct cf_function_work){function, last->function == function ? last->work + work : 0};
}

/* Attributes work that was not traced. */
void cf_reservoir_add_work(struct cf_attribution *attribution, uint64_t work);

/* The same for work in a known function. Only for a process with one thread, since all bursts of a
 * round must weigh alike. */
void cf_reservoir_add_function_work(struct cf_attribution *attribution, uint32_t function,
                                    uint64_t work);

/* Keeps a burst, dropping an older round if there is no room. It works out the checksum and the
 * represented work. */
void cf_reservoir_add_burst(struct cf_attribution *attribution, const struct cf_burst_chunk *header,
                            const uint8_t *encoded);

/* Gives the thread's last burst the pace that followed it, unless it has one. */
void cf_reservoir_note_pace(const struct cf_attribution *attribution, uint32_t ticks);

/* The thread's last burst will stand for later threads that trace none. */
void cf_reservoir_note_thread_end(const struct cf_attribution *attribution);

/* Drops every burst. */
void cf_reservoir_clear(void);

/* In a forked child: lets go of the parent's chunks. */
void cf_reservoir_after_fork(void);

#endif
