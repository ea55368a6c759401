/* Corrects the bursts' weights by the exact counts. A hundred bursts meet a short phase of the run
 * too often or too seldom, and such a phase may hold most of a struct's misses. But the profile
 * says exactly how often each source line used each struct.
 *
 * Say one burst falls into a sort, and shows 5,000 accesses from its comparison. Its weight of
 * 1,000 makes that 5 million, but the line was counted 2 million times. So the weight should be
 * 400. Each burst meets many lines and each line many bursts, so all weights are fitted together.
 *
 * The counts are of the source and the samples of optimised code, which may have lost some of a
 * line's accesses. So a line is left out if chance cannot explain its difference, and has the less
 * say the more it disagrees with the others. */
#ifndef CF_ANALYSIS_TRACE_CALIBRATION_H
#define CF_ANALYSIS_TRACE_CALIBRATION_H

#include "profile/profile.h"

struct cf_calibration;

struct cf_calibration *cf_calibration_new(struct cf_arena *arena, const struct cf_profile *profile);

/* Adds the next burst: at least one event, and how often the whole run does what each does. */
void cf_calibration_add_burst(struct cf_calibration *calibration, const struct cf_event *events,
                              uint32_t event_count, double weight);

/* After the last burst. Together the bursts still stand for as many events as before. */
void cf_calibrate(struct cf_calibration *calibration);

double cf_calibrated_weight(const struct cf_calibration *calibration, uint32_t burst);

#endif
