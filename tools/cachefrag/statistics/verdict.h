/* From intervals to words such as "faster", and to the choice of keeping a change. */
#ifndef CF_STATISTICS_VERDICT_H
#define CF_STATISTICS_VERDICT_H

#include "cachefrag/statistics/interval.h"

/* What is known of a new program beside an old one. */
struct cf_measured_gain {
  struct cf_interval speed, memory;
  double speed_allowance, memory_allowance; /* shares that a difference must exceed to count */
  uint32_t pair_count;
  bool is_last_look; /* no more pairs will come */
};

enum cf_gain_verdict { CF_TOO_NOISY, CF_NO_CHANGE, CF_BETTER, CF_WORSE };

enum cf_gain_verdict cf_speed_verdict(const struct cf_measured_gain *gain);
enum cf_gain_verdict cf_memory_verdict(const struct cf_measured_gain *gain);

/* The shares of time and of memory that the user gives up for a gain in the other. */
struct cf_tolerance {
  double slowdown, growth;
};

enum cf_decision { CF_UNDECIDED, CF_KEEP, CF_DROP };

/* A change is kept if it saves time or memory, and does not lose the other. */
enum cf_decision cf_decide(const struct cf_measured_gain *gain, struct cf_tolerance tolerance);

/* Whether it loses more time or memory than is tolerated. */
bool cf_loses(const struct cf_measured_gain *gain, struct cf_tolerance tolerance);

/* Whether a second timing of a kept change shows a loss, or not even an estimate of a gain. */
bool cf_speaks_against(const struct cf_measured_gain *gain, struct cf_tolerance tolerance);

/* The allowance for where code lies, from the speeds of builds that differ in nothing else. */
double cf_placement_allowance(const struct cf_interval *moved_builds, uint32_t count);

/* Whether all that speaks for a change is a gain in time that moved code might give too. */
bool cf_placement_could_explain(const struct cf_measured_gain *gain);

/* The gain of two changes, of which the second was measured on top of the first. */
struct cf_measured_gain cf_gain_of_both(const struct cf_measured_gain *first,
                                        const struct cf_measured_gain *second);

#endif
