#include "collect/heap/large_blocks.h"

#include "collect/heap/thresholds.h"
#include "collect/sample/waits.h"
#include "collect/store/store.h"

static struct cf_heap_block *rows;
static uint16_t unused[SAVED_LARGE_BLOCKS]; /* rows that were given back */
static uint32_t unused_count, taken_count, ended_count;

void cf_large_blocks_start(void) {
  rows = cf_store_add(CF_CHUNK_HEAP_BLOCKS, SAVED_LARGE_BLOCKS * sizeof *rows, NULL, 0);
  unused_count = taken_count = ended_count = 0;
}

struct cf_heap_block *cf_large_block_begin(uint64_t start, uint64_t end, uint32_t site_number) {
  if (!rows || (!unused_count && taken_count == SAVED_LARGE_BLOCKS))
    return NULL;
  struct cf_heap_block *row = &rows[unused_count ? unused[--unused_count] : taken_count++];
  *row = (struct cf_heap_block){start, end, cf_monotonic_ns(), UINT64_MAX, site_number, 0};
  return row;
}

void cf_large_block_end(struct cf_heap_block *row) {
  row->ended_ns = cf_monotonic_ns();
  uint64_t least_life_ns = (uint64_t)LEAST_SAVED_LIFE_NS
                           << (ended_count / ENDED_BLOCKS_PER_DOUBLING);
  if (row->ended_ns - row->born_ns >= least_life_ns) {
    ended_count++;
    return;
  }
  row->end = 0;
  unused[unused_count++] = (uint16_t)(row - rows);
}
