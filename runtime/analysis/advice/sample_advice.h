/* New orders, from samples. */
#ifndef CF_ANALYSIS_ADVICE_SAMPLE_ADVICE_H
#define CF_ANALYSIS_ADVICE_SAMPLE_ADVICE_H

#include "analysis/advice/advice.h"
#include "analysis/replay/replay.h"

/* All zeros where the samples are too few to go by. */
struct cf_samples {
  const struct cf_trace *trace;
  const struct cf_visits *visits; /* per struct */
  const struct cf_replay *replay; /* has kept every suggested order; may be null */
};

/* Sets the samples' replay, which lives in `scratch`. */
void cf_advise_from_samples(const struct cf_adviser *adviser, struct cf_arena *scratch,
                            struct cf_samples *samples);

/* A smaller saving is of no interest, whatever its share. */
double cf_notable_misses(const struct cf_trace *trace);

/* Whether it would remain a saving with another mix of the run's phases. */
bool cf_suits_other_inputs(const struct cf_saving *saving);

#endif
