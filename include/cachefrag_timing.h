/* What instrumented code and the runtime agree on in order to measure waiting. It adds to
 * cachefrag_abi.h: flags of a site that say how its misses can overlap, and the calls through which
 * loads are timed. */
#ifndef CACHEFRAG_TIMING_H
#define CACHEFRAG_TIMING_H

#include "cachefrag_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The upper bits of cf_abi_site.flags. */
enum cf_site_timing_flag {
  /* Three bits from here on: see cf_site_lead. */
  CF_SITE_LEAD_SHIFT = 8,
  CF_SITE_LEAD_CODES = 8,
  /* No chain of loads leads to the address, so the access can start while earlier ones still wait.
   * That holds for `a[i]` and `a[i]->x` in a loop over `i`, and not for `p->next`. */
  CF_SITE_EARLY_ADDRESS = 1 << 11,
  /* Four bits from here on: see cf_site_quarter_cycles. */
  CF_SITE_CYCLES_SHIFT = 12,
  CF_SITE_CYCLES_CODES = 16,
};

/* The address was known at least this many sites earlier in its function, so the access need not
 * wait for those in between. After `a = p->a; b = p->b;`, `b->x` does not wait for `a->x`. */
static inline uint32_t cf_site_lead(uint32_t flags) {
  return 1U << (flags >> CF_SITE_LEAD_SHIFT) % CF_SITE_LEAD_CODES;
}

/* What the code from the previous site to this one is expected to take if nothing misses. Code 0
 * means unknown, and gives the usual figure. */
static inline uint32_t cf_site_quarter_cycles(uint32_t code) {
  static const uint16_t quarters[CF_SITE_CYCLES_CODES] = {5,  2,  3,  4,  6,  8,   11,  16,
                                                          23, 32, 45, 64, 91, 128, 181, 256};
  return quarters[code];
}

/* One call of a tracing body records a group of events. A constant describes it, from the top down:
 * the first site, the count of sites in this many bits, and any counter in the unit's counter_bits.
 */
enum { CF_STEP_COUNT_BITS = 5 };

/* Each site has a step of 16 bits: a signed offset from one of two pointers, above these bits. A
 * unit holds its steps packed: an int32_t count of bytes, a raw Deflate stream, and as the last 4
 * of those bytes some slack for the decoder. */
enum cf_step_flag {
  CF_STEP_FROM_SECOND_BASE = 1 << 0,
  /* It is a plain load that is sure to follow the call, before any effect. So a load of the same
   * address during the call can do nothing that the program would not have done. */
  CF_STEP_MAY_BE_TIMED = 1 << 1,
  CF_STEP_OFFSET_SHIFT = 2,
};

/* Added to the thread's trace_limit while each group is to go to __cachefrag_time_loads. */
enum { CF_LIMIT_ASKS_FOR_TIMING = 1 };

/* A timed event carries two readings in place of its size, in ticks of the processor's clock: of
 * its load in the low half, and of the same load again, which hits, in the high half. */
enum { CF_TIMING_BITS = 16, CF_MAX_TIMING_TICKS = (1 << CF_TIMING_BITS) - 1 };

/* For __cachefrag_before_system_call. */
enum { CF_CALL_OF_PRCTL = -1 };

/* NOLINTBEGIN(bugprone-reserved-identifier): they must not collide with the host's names. */

/* Called before `syscall(number, argument, ...)` or `prctl(argument, ...)`, where the argument may
 * be PR_SET_TSC: a thread that has turned its clock off dies if it reads it. */
void __cachefrag_before_system_call(long number, long argument);

/* Called before __cachefrag_sample while the unit's `steps` is null. If the unit is registered, it
 * unpacks them into the room that the unit keeps after its spare counters. */
void __cachefrag_unpack_steps(struct cf_unit_handle *unit);

/* A group's call also makes this one, with Clang's `preserve_all` convention:
 *
 *   void __cachefrag_time_loads(struct cf_event *first, struct cf_event *end, const int16_t *steps,
 *                               const char *first_base, const char *second_base, char *limit); */

/* NOLINTEND(bugprone-reserved-identifier) */

#ifdef __cplusplus
}
#endif
#endif
