#include "collect/sample/trace.h"

#include "cachefrag_timing.h"
#include "collect/sample/run_time.h"
#include "collect/sample/schedule.h"
#include "support/numbers.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  /* Work only estimates the events, so either ends a burst. */
  MAX_BURST_EVENTS = CF_BURST_WORK,
  MAX_BURST_WORK = 4 * CF_BURST_WORK,
  /* A shorter burst would stand for a thread's work worse than its previous one does. */
  MIN_BURST_EVENTS = CF_BURST_WORK / 8,
  /* Sharing shows better in long bursts, but misses show in about 20,000 events, and sooner where
   * accesses are scattered, which makes them take more bytes. All such bursts end at this size, so
   * a slot takes no more memory however often it is reused. */
  SINGLE_THREAD_BURST_BYTES = 64 << 10,
  /* What a timing adds to its event. The burst gets that on top, to be as long as without. */
  TIMING_BYTES = 8,
};

void cf_trace_open(struct cf_trace *trace, uint32_t thread, uint32_t round,
                   bool is_single_threaded) {
  uint64_t now_ns = cf_monotonic_ns();
  trace->start_ticks = cf_is_timing() ? cf_cpu_ticks_in_order() : 0;
  trace->header = (struct cf_burst_chunk){
      .start_ns = now_ns, .end_ns = now_ns, .ready_ns = now_ns, .thread = thread, .round = round};
  memset(&trace->history, 0, sizeof trace->history);
  memset(&trace->timer, 0, sizeof trace->timer);
  trace->room_bytes = is_single_threaded ? SINGLE_THREAD_BURST_BYTES : CF_SLOT_ENCODED_BYTES;
  trace->version = 0;
  trace->is_open = true;
}

/* After a fork in a signal handler, the cursor may lie in the parent's buffer. */
uint32_t cf_trace_batch_length(const struct cf_trace *trace, const struct cf_event *cursor) {
  size_t position = ((uintptr_t)cursor - (uintptr_t)trace->events) / sizeof *cursor;
  return position <= CF_TRACE_EVENTS ? (uint32_t)position : 0;
}

bool cf_trace_add(struct cf_trace *trace, const struct cf_event *cursor, uint64_t work) {
  struct cf_burst_chunk *header = &trace->header;
  uint32_t event_count = cf_trace_batch_length(trace, cursor);
  if (trace->start_ticks) {
    uint32_t timed_count = cf_timer_end_batch(&trace->timer, trace->events, event_count);
    trace->room_bytes =
        CF_MIN(trace->room_bytes + timed_count * TIMING_BYTES, CF_SLOT_ENCODED_BYTES);
  }
  struct cf_encoded_size added = cf_burst_encode(&trace->history, trace->events, event_count,
                                                 trace->encoded + header->encoded_bytes,
                                                 trace->room_bytes - header->encoded_bytes);
  bool is_full = added.event_count < event_count;
  uint64_t now_ns = cf_monotonic_ns();
  uint64_t ticks =
      trace->start_ticks && cf_is_timing() ? cf_cpu_ticks_in_order() - trace->start_ticks : 0;

  trace->version++;
  atomic_thread_fence(memory_order_release);
  header->event_count += added.event_count;
  header->encoded_bytes += added.size_bytes;
  header->traced_work += is_full ? work * added.event_count / event_count : work;
  header->end_ns = now_ns;
  header->clock_ticks = ticks;
  trace->version++;
  return trace->is_open && !is_full && header->event_count < MAX_BURST_EVENTS &&
         header->traced_work < MAX_BURST_WORK;
}

struct cf_event *cf_trace_limit(struct cf_trace *trace) {
  _Static_assert(offsetof(struct cf_trace, timer) ==
                     offsetof(struct cf_trace, events) + sizeof trace->events,
                 "the limit leads to the timer");
  bool is_timed = cf_timer_is_running(&trace->timer) && cf_is_timing();
  return (struct cf_event *)((char *)&trace->timer + (is_timed ? CF_LIMIT_ASKS_FOR_TIMING : 0));
}

uint64_t cf_trace_close(struct cf_trace *trace, struct cf_attribution *attribution, bool may_keep) {
  trace->is_open = false;
  unsigned version = trace->version;
  struct cf_burst_chunk header = trace->header;
  atomic_thread_fence(memory_order_acquire);
  bool is_consistent = version % 2 == 0 && version == trace->version;
  cf_user_time_note_burst(header.event_count);
  uint32_t min_events = attribution->has_traced ? MIN_BURST_EVENTS : 1;
  if (may_keep && is_consistent && header.traced_work && header.event_count >= min_events)
    cf_reservoir_add_burst(attribution, &header, trace->encoded);
  else
    cf_reservoir_add_work(attribution, header.traced_work);
  return header.traced_work;
}

void cf_trace_shrink(struct cf_trace *trace) {
  if (trace->header.event_count)
    syscall(SYS_madvise, trace, sizeof *trace, MADV_DONTNEED);
}
