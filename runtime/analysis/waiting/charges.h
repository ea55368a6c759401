/* Charges the present waiting to structs, fields and source lines. Of misses that overlap, the
 * first pays, and a later one only for what it takes longer. */
#ifndef CF_ANALYSIS_WAITING_CHARGES_H
#define CF_ANALYSIS_WAITING_CHARGES_H

#include "analysis/result/result.h"
#include "analysis/waiting/waiting.h"

/* Fills in the waiting of the analysis and of its structs. */
void cf_charge_waiting(struct cf_arena *arena, const struct cf_waiting *waiting,
                       struct cf_analysis *analysis);

/* Then adds that of the false-sharing findings, which one thread's samples cannot show, and gives
 * each finding its saving. Together they get no more than the time that is left. */
void cf_charge_sharing(struct cf_analysis *analysis);

#endif
