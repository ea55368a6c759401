/* Advises keeping an object in the one that alone points to it, which saves a second wait. */
#ifndef CF_ANALYSIS_CHANGES_EMBED_H
#define CF_ANALYSIS_CHANGES_EMBED_H

#include "analysis/changes/judge.h"

/* Looks among the subjects for both. The finding goes to the struct that has the pointer. */
void cf_advise_embedding(const struct cf_judge *judge, struct cf_subject *subjects, uint32_t count);

#endif
