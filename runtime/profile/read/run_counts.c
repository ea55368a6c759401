#include "profile/read/run_counts.h"

#include "support/numbers.h"

static uint64_t times_run(const struct cf_tables *tables, const struct cf_abi_run *run,
                          const uint64_t *counters, uint32_t counter_count) {
  uint64_t sum = 0; /* signed, but it may wrap on the way */
  for (uint32_t i = 0; i < run->term_count; i++) {
    const struct cf_abi_term *term = &tables->terms[run->first_term + i];
    if (term->counter < counter_count)
      sum += (uint64_t)(int64_t)term->weight * counters[term->counter];
  }
  return sum > INT64_MAX ? 0 : sum;
}

static uint64_t uses_in_run(const struct cf_tables *tables, uint32_t run_index, uint64_t times) {
  const struct cf_abi_run *run = &tables->runs[run_index];
  uint64_t count = 0;
  for (uint32_t use = 0; times && use < run->use_count; use++)
    count = cf_add_saturating(
        count, cf_multiply_saturating(times, tables->uses[run->first_use + use].times));
  return count;
}

uint64_t cf_count_uses(const struct cf_tables *tables, const struct cf_unit_runs *runs) {
  uint64_t count = 0;
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_RUNS]; i++)
    count = cf_add_saturating(count, uses_in_run(tables, i, runs->counts[i]));
  return count;
}

static void add_counters(struct cf_unit_runs *runs, const struct cf_tables *tables,
                         const struct cf_saved_process *process, uint32_t first_counter) {
  if (first_counter >= process->counter_count || tables->header.counter_count == 0)
    return;
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_RUNS]; i++) {
    uint64_t times = times_run(tables, &tables->runs[i], process->counters + first_counter,
                               process->counter_count - first_counter);
    runs->counts[i] = cf_add_saturating(runs->counts[i], times);
    if (!process->burst_count)
      runs->unsampled_use_count =
          cf_add_saturating(runs->unsampled_use_count, uses_in_run(tables, i, times));
  }
}

void cf_run_counts_add(struct cf_run_counts *sums, const struct cf_process_reader *reader,
                       const struct cf_saved_process *process) {
  while (sums->unit_count < reader->tables_count) {
    uint32_t run_count = reader->tables[sums->unit_count].counts[CF_TABLE_RUNS];
    CF_APPEND(sums->arena, sums->units, sums->unit_count,
              (struct cf_unit_runs){.counts = CF_NEW(sums->arena, uint64_t, run_count)});
  }
  for (uint32_t i = 0; i < process->unit_count; i++) {
    const struct cf_saved_unit *unit = &process->units[i];
    struct cf_unit_runs *runs = &sums->units[unit->tables];
    runs->flags |= unit->flags;
    add_counters(runs, &reader->tables[unit->tables], process, unit->first_counter);
  }
  for (uint32_t i = 0; i < process->summed_unit_count; i++) {
    const struct cf_summed_unit *unit = &process->summed_units[i];
    struct cf_unit_runs *runs = &sums->units[unit->tables];
    runs->flags |= unit->flags;
    runs->unsampled_use_count =
        cf_add_saturating(runs->unsampled_use_count, unit->unsampled_use_count);
    for (uint32_t run = 0; run < unit->run_count; run++)
      runs->counts[run] = cf_add_saturating(runs->counts[run], unit->run_counts[run]);
  }
}
