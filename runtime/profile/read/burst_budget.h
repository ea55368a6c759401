/* Keeps the bursts of very many processes within a fixed size, by priority sampling. Bursts are
 * kept by chance, favouring those that stand for most work, and are weighted to stand for the
 * others too. The same processes in the same order give the same choice.
 *
 * False sharing shows only in bursts that ran at the same time, and only if it recurs. So bursts
 * are drawn in sets: pairs of neighbouring rounds, spread over the run. With four sets, a to d:
 *
 *   a a b b c c d d a a b b c c d d ...      the rounds of one process
 *
 * Processes that map one file draw alike, so that they are kept together. And those that could
 * share a line at all have a pool of their own, so that the many that cannot do not crowd them out.
 */
#ifndef CF_PROFILE_READ_BURST_BUDGET_H
#define CF_PROFILE_READ_BURST_BUDGET_H

#include "profile/read/process_reader.h"

/* A process of which some bursts are kept. */
struct cf_drawn_process {
  uint32_t process;
  uint32_t burst_count;
  struct cf_burst *bursts;           /* by start time */
  struct cf_chunk_span other_chunks; /* the caller's, which count towards the limit */
};

struct cf_burst_pool {
  struct cf_held_process *held;
  uint32_t held_count;
  uint64_t held_bytes;
  double work;           /* that all its bursts stood for, kept or not */
  double least_priority; /* the highest that was ever dropped */
};

enum { CF_POOL_OF_LONE_THREADS, CF_POOL_OF_SHARERS, CF_POOL_COUNT };

/* Starts as {.scratch, .limit_bytes}. One set of each pool is kept even if it passes the limit. */
struct cf_burst_budget {
  struct cf_arena *scratch;
  uint64_t limit_bytes;
  struct cf_burst_pool pools[CF_POOL_COUNT];
  struct cf_drawing_group *groups; /* the latest for each shared file */
  uint32_t group_count;
  struct cf_map groups_by_file;
};

/* Takes over `memory`, the arena of the bursts' events and the other chunks, and leaves it empty.
 */
void cf_budget_add(struct cf_burst_budget *budget, uint32_t process,
                   const struct cf_saved_process *saved, struct cf_chunk_span other_chunks,
                   struct cf_arena *memory);

/* Returns what was kept, in the order of the processes, and gives `arena` its memory. */
struct cf_drawn_process *cf_budget_finish(struct cf_burst_budget *budget, struct cf_arena *arena,
                                          uint32_t *count);

#endif
