/* Looks for the order that a struct could have if the user set some of its pins aside. */
#ifndef CF_ANALYSIS_ADVICE_UNPINNED_H
#define CF_ANALYSIS_ADVICE_UNPINNED_H

#include "analysis/advice/advice.h"

/* An order that breaks liftable pins, and is predicted to save at least `least_saving_misses` on
 * the present one; or null. It still honours the pins that cost little, so that the user is not
 * asked to set those aside. */
struct cf_suggestion *cf_search_unpinned(const struct cf_adviser *adviser,
                                         const struct cf_visits *visits, bool may_shrink,
                                         uint64_t instructions, double least_saving_misses);

#endif
