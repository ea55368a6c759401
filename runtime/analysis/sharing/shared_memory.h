/* Sharing between processes. Each process has rounds of its own, so their bursts hardly ever
 * coincide. But where two of them were runnable all along, one's next burst shows what it was doing
 * during the other's:
 *
 *   process 1   ......[A]..........[C]......      B is compared with C, if process 2 never waited
 *   process 2   ............[B].............      from A to B, nor process 1 from B to C
 */
#ifndef CF_ANALYSIS_SHARING_SHARED_MEMORY_H
#define CF_ANALYSIS_SHARING_SHARED_MEMORY_H

#include "analysis/sharing/rounds.h"

/* One round for each burst that can be compared with those of other processes. */
struct cf_round *cf_list_rounds_across_processes(struct cf_arena *arena,
                                                 const struct cf_profile *profile,
                                                 uint32_t *round_count);

/* An address for the burst's byte that is the same in every process, and has the same place in its
 * page; or 0 where the byte is not in shared memory. */
uint64_t cf_common_address(const struct cf_profile *profile, const struct cf_burst *burst,
                           uint64_t address);

#endif
