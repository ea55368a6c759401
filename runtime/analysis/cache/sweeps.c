#include "analysis/cache/sweeps.h"

#include "analysis/cache/prefetcher.h"
#include "support/numbers.h"

static uint64_t bit_of(uint32_t line) { return UINT64_C(1) << line % CF_SWEEP_LINES; }

struct cf_sweep_step cf_sweeps_follow(struct cf_sweeps *sweeps, uint32_t object, uint32_t line,
                                      uint32_t skipping_lines) {
  uint32_t page = line / CF_SWEEP_LINES;
  struct cf_sweep *sweep = &sweeps->by_page[cf_mix(page) % CF_FOLLOWED_SWEEPS];
  uint64_t own = bit_of(line);
  if (!sweep->missed_lines || sweep->missed_lines & own ||
      sweep->last_line / CF_SWEEP_LINES != page ||
      !cf_is_within(line - sweep->last_line, skipping_lines)) {
    *sweep = (struct cf_sweep){.missed_lines = own,
                               .fetched_lines = own,
                               .first_line = line,
                               .last_line = line,
                               .last_object = object};
    return (struct cf_sweep_step){0};
  }
  /* An object's first miss may be a line early, as where its fields straddle two. */
  if (object != sweep->last_object)
    sweep->is_stream =
        cf_is_within(line - sweep->first_line, ++sweep->step_count * skipping_lines - 2);
  /* A stream is known only once it has begun, so this goes back to its start. */
  uint64_t first = bit_of(sweep->first_line);
  uint64_t spanned = sweep->is_stream ? CF_MAX(own, first) - CF_MIN(own, first) : 0;
  struct cf_sweep_step step = {.passed_count =
                                   __builtin_popcountll(spanned & ~(sweep->fetched_lines | own)),
                               .was_passed = sweep->fetched_lines & own,
                               .follows_partner = sweep->fetched_lines & bit_of(line ^ 1),
                               .is_stream = sweep->is_stream};
  sweep->missed_lines |= own;
  sweep->fetched_lines |= spanned | own;
  sweep->last_line = line;
  sweep->last_object = object;
  return step;
}
