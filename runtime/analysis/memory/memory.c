#include "analysis/memory/memory.h"

#include "analysis/memory/block_misses.h"
#include "analysis/memory/working_set.h"

/* Addresses compare only within one process, so the one that did most work stands for all. */
static uint32_t busiest_process(struct cf_arena *scratch, const struct cf_trace *trace) {
  double *touches = CF_NEW(scratch, double, trace->profile->process_count);
  uint32_t busiest = trace->bursts[0].sampled->process;
  for (uint32_t i = 0; i < trace->burst_count; i++) {
    const struct cf_trace_burst *burst = &trace->bursts[i];
    uint32_t process = burst->sampled->process;
    touches[process] += burst->weight * (burst->end - burst->first_counted);
    if (touches[process] > touches[busiest])
      busiest = process;
  }
  return busiest;
}

void cf_describe_memory(struct cf_arena *arena, const struct cf_trace *trace,
                        struct cf_analysis *analysis) {
  const struct cf_profile *profile = trace->profile;
  if (!profile->census || !trace->burst_count)
    return;
  struct cf_arena scratch = cf_arena_scratch(arena);
  uint32_t process = busiest_process(&scratch, trace);
  const struct cf_working_set *sets = cf_estimate_working_sets(&scratch, trace, process);
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    analysis->structs[i].working_set = sets[analysis->structs[i].record - profile->structs];
  struct cf_memory_use *memory = &analysis->memory;
  memory->working_set = sets[profile->struct_count];
  memory->l2_bytes = profile->processes[process].header.l2_bytes;
  memory->l3_bytes = profile->processes[process].header.l3_bytes;
  memory->block_misses = cf_find_block_misses(arena, trace, &memory->block_miss_count);
  cf_arena_release(&scratch);
}
