/* Systematic resampling: lets a few weighted items stand for many, without bias. Keeping three of
 * 1 1 1 100 1 1 1 gives 0 3 0 100 0 3 0. */
#ifndef CF_SUPPORT_RESAMPLE_H
#define CF_SUPPORT_RESAMPLE_H

#include <stdint.h>

/* Sets all but at most `max_kept` weights to 0, and keeps their sum about the same. Heavy items
 * stay as they are; light ones are thinned out evenly, so similar items should be adjacent. */
void cf_resample(double *weights, uint32_t count, uint32_t max_kept);

#endif
