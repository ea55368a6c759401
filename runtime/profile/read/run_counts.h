/* How often each unit's runs of code ran, summed over the processes that have been read. */
#ifndef CF_PROFILE_READ_RUN_COUNTS_H
#define CF_PROFILE_READ_RUN_COUNTS_H

#include "profile/read/process_reader.h"

struct cf_unit_runs {
  uint64_t *counts;
  uint32_t flags;               /* every cf_unit_flag that the unit had in some process */
  uint64_t unsampled_use_count; /* of fields, by processes that have no bursts */
};

/* Starts as {.arena}. */
struct cf_run_counts {
  struct cf_arena *arena;
  struct cf_unit_runs *units; /* parallel to the reader's tables */
  uint32_t unit_count;
};

void cf_run_counts_add(struct cf_run_counts *sums, const struct cf_process_reader *reader,
                       const struct cf_saved_process *process);

/* How often the unit's code used any field. */
uint64_t cf_count_uses(const struct cf_tables *tables, const struct cf_unit_runs *runs);

#endif
