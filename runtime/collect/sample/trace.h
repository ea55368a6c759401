/* One thread's burst while it is under way. The thread encodes its events in batches, without the
 * lock; whoever holds the lock can keep the part that is done, since the thread may be blocked for
 * ever in the middle of it. */
#ifndef CF_COLLECT_SAMPLE_TRACE_H
#define CF_COLLECT_SAMPLE_TRACE_H

#include "collect/sample/reservoir.h"
#include "collect/sample/timed_loads.h"
#include "profile/burst_codec.h"

#include <stdatomic.h>

/* Far more than a batch, for the accesses that a long function makes between two checks. */
enum { CF_TRACE_EVENTS = 8192 };

/* It is mapped by itself, and only the pages that a burst needs are ever touched. */
struct cf_trace {
  uint8_t encoded[CF_SLOT_ENCODED_BYTES];
  struct cf_burst_chunk header; /* the thread updates its counts under `version` */
  atomic_uint version;          /* odd while it does */
  atomic_bool is_open;          /* changes only under the lock */
  uint32_t room_bytes;          /* of `encoded`, for this burst */
  uint64_t start_cpu_ns;
  uint64_t start_ticks; /* 0 where the burst is not timed */
  struct cf_codec_history history;
  struct cf_event events[CF_TRACE_EVENTS];
  struct cf_load_timer timer; /* just after the events */
};

/* Needs the lock. A process is single-threaded until it has had a second thread. */
void cf_trace_open(struct cf_trace *trace, uint32_t thread, uint32_t round,
                   bool is_single_threaded);

/* How many events lie before the thread's cursor. */
uint32_t cf_trace_batch_length(const struct cf_trace *trace, const struct cf_event *cursor);

/* On the thread itself, with signals blocked: encodes the events before `cursor`, which are
 * the trace of `work`. Returns whether the burst goes on. */
bool cf_trace_add(struct cf_trace *trace, const struct cf_event *cursor, uint64_t work);

/* The thread's trace_limit for the next batch. */
struct cf_event *cf_trace_limit(struct cf_trace *trace);

/* On any thread, with the lock: ends the burst, and keeps it if it is of use. Returns its work. */
uint64_t cf_trace_close(struct cf_trace *trace, struct cf_attribution *attribution, bool may_keep);

/* With the lock: gives a closed trace's pages back. What its thread may still add is never kept. */
void cf_trace_shrink(struct cf_trace *trace);

#endif
