#include "analysis/memory/block_misses.h"

#include "profile/census.h"
#include "support/bisect.h"
#include "support/numbers.h"
#include "support/sort.h"

/* Part of a large block, in the numbers that touches have. */
struct extent {
  uint32_t first_block, last_block;
  uint32_t site;
};

static bool is_of_earlier_process(const void *block, const void *process) {
  return ((const struct cf_large_block *)block)->process < *(const uint32_t *)process;
}

static int by_first_block(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct extent *)left)->first_block,
                    ((const struct extent *)right)->first_block);
}

/* Of the large blocks that were alive during the burst, in order. Those numbers wrap. */
static struct extent *list_extents(struct cf_arena *arena, const struct cf_trace *trace,
                                   const struct cf_burst *burst, uint32_t *count) {
  const struct cf_census *census = trace->profile->census;
  struct extent *extents = NULL;
  *count = 0;
  for (uint32_t i =
           cf_count_before(census->large_blocks, census->large_block_count,
                           sizeof *census->large_blocks, is_of_earlier_process, &burst->process);
       i < census->large_block_count && census->large_blocks[i].process == burst->process; i++) {
    const struct cf_large_block *block = &census->large_blocks[i];
    uint32_t first = (block->start >> trace->block_shift) & CF_BLOCK_MASK;
    uint32_t last = ((block->end - 1) >> trace->block_shift) & CF_BLOCK_MASK;
    if (block->born_ns > burst->header.end_ns || block->ended_ns < burst->header.start_ns)
      continue;
    if (last < first)
      CF_APPEND(arena, extents, *count, (struct extent){0, last, block->site});
    CF_APPEND(arena, extents, *count,
              (struct extent){first, last < first ? CF_BLOCK_MASK : last, block->site});
  }
  cf_sort(arena, extents, *count, sizeof *extents, by_first_block, NULL);
  return extents;
}

static bool starts_by(const void *extent, const void *block) {
  return ((const struct extent *)extent)->first_block <= *(const uint32_t *)block;
}

static void add_burst(struct cf_arena *scratch, const struct cf_trace *trace,
                      const struct cf_trace_burst *burst, double *site_misses) {
  uint32_t count = 0;
  const struct extent *extents = list_extents(scratch, trace, burst->sampled, &count);
  for (uint32_t i = burst->first_counted; count && i < burst->end; i++) {
    const struct cf_touch *touch = &trace->touches[i];
    struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS];
    if (!touch->missed || touch->owner != CF_NO_OWNER || cf_touched_objects(trace, touch, objects))
      continue;
    uint32_t block = touch->block;
    uint32_t end = cf_count_before(extents, count, sizeof *extents, starts_by, &block);
    if (end && block <= extents[end - 1].last_block)
      site_misses[extents[end - 1].site] += burst->weight;
  }
}

static int worst_first(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_block_misses *)right)->misses,
                    ((const struct cf_block_misses *)left)->misses);
}

struct cf_block_misses *cf_find_block_misses(struct cf_arena *arena, const struct cf_trace *trace,
                                             uint32_t *count) {
  const struct cf_census *census = trace->profile->census;
  struct cf_arena scratch = cf_arena_scratch(arena);
  double *site_misses = CF_NEW(&scratch, double, census->large_site_count);
  for (uint32_t i = 0; census->large_block_count && i < trace->burst_count; i++)
    add_burst(&scratch, trace, &trace->bursts[i], site_misses);
  struct cf_block_misses *list = NULL;
  *count = 0;
  for (uint32_t i = 0; i < census->large_site_count; i++)
    if (cf_whole_number(site_misses[i]))
      CF_APPEND(arena, list, *count,
                (struct cf_block_misses){&census->large_sites[i], cf_whole_number(site_misses[i])});
  cf_sort(arena, list, *count, sizeof *list, worst_first, NULL);
  cf_arena_release(&scratch);
  return list;
}
