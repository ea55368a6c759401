/* Saves where and when the large blocks lay, so that a sampled address can be traced to its
 * allocation site. Calls need the census's lock. */
#ifndef CF_COLLECT_HEAP_LARGE_BLOCKS_H
#define CF_COLLECT_HEAP_LARGE_BLOCKS_H

#include "profile/format.h"

/* Starts with none. Needs the main lock too. */
void cf_large_blocks_start(void);

/* Returns the block's row, or null where there is no more room. */
struct cf_heap_block *cf_large_block_begin(uint64_t start, uint64_t end, uint32_t site_number);

void cf_large_block_end(struct cf_heap_block *row);

#endif
