/* Prints what `tune` found: a table on standard error, and the patch or JSON on standard output. */
#ifndef CF_TUNE_SUMMARY_H
#define CF_TUNE_SUMMARY_H

#include "cachefrag/tune/state.h"

void cf_print_tuning(const struct cf_tuning *tuning);

#endif
