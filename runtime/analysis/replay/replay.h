/* Measures what a new layout saves. In go the trace and a struct's new offsets; out comes the
 * change in the whole program's misses, and in its waiting. The search prices visits one at a time.
 * Here every touch goes through the cache again, at the address that remap.h gives it, so the
 * effect on other data counts.
 *
 * If `key` moves from offset 72 to 8, a touch of 0x1048 in a node at 0x1000 becomes one of 0x1008,
 * and hits where `next` has just fetched that line.
 *
 * Objects may also move closer together, as in a shorter array or a pool (slots.h).
 *
 * Each change is measured on top of those already kept, so no saving counts twice. */
#ifndef CF_ANALYSIS_REPLAY_REPLAY_H
#define CF_ANALYSIS_REPLAY_REPLAY_H

#include "analysis/replay/remap.h"
#include "analysis/waiting/waiting.h"

struct cf_saving {
  double misses;              /* of the whole program; negative for a loss */
  double lost_misses;         /* in the bursts that got worse; `misses` is net of these */
  bool is_significant;        /* too large or too widespread to be chance; of the misses only */
  double time_share;          /* of the run's time; negative for a loss */
  double still_fetched_lines; /* of the saved misses, since a sweep passes over them */
};

struct cf_replay;

/* Where that many trials would replay more than `max_touches`, they use part of the trace.
 * `waiting` may be null, and then no time is saved. */
struct cf_replay *cf_replay_new(struct cf_arena *arena, const struct cf_trace *trace,
                                const struct cf_waiting *waiting, uint32_t trial_count,
                                uint64_t max_touches);

/* The same, starting with the changes that `earlier` has kept. That may be null. */
struct cf_replay *cf_replay_on_top(struct cf_arena *arena, const struct cf_trace *trace,
                                   const struct cf_waiting *waiting,
                                   const struct cf_replay *earlier, uint32_t trial_count,
                                   uint64_t max_touches);

/* As cf_replay_new, but each burst's lines fall into other sets of the cache. Which objects share a
 * set is luck that differs in every build, and can hide or multiply what a freed line is worth. */
struct cf_replay *cf_replay_with_shuffled_sets(struct cf_arena *arena, const struct cf_trace *trace,
                                               uint32_t trial_count, uint64_t max_touches);

struct cf_saving cf_replay_try(struct cf_replay *replay, const struct cf_change *change);

/* Of the change that was last tried. */
struct cf_saving cf_replay_last_saving(const struct cf_replay *replay);

/* Keeps the change that was last tried. */
void cf_replay_keep(struct cf_replay *replay);

/* Keeps a change that was tried before the last. */
void cf_replay_adopt(struct cf_replay *replay, const struct cf_change *change);

#endif
