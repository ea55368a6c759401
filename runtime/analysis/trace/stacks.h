/* Picks the call stack to show for an access. */
#ifndef CF_ANALYSIS_TRACE_STACKS_H
#define CF_ANALYSIS_TRACE_STACKS_H

#include "profile/profile.h"

/* The stack that most often led to the site, or CF_NONE. The process and the thread may each be
 * CF_NONE, for any. */
uint32_t cf_stack_of_site(const struct cf_profile *profile, uint32_t site, uint32_t process,
                          uint32_t thread);

#endif
