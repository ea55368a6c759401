/* What `cachefrag` and the program behind `cachefrag apply` share. A command line and profiles go
 * in, and an analysis comes out. A command reads its options (options.h), calls cf_analyse_files,
 * and writes its result whole (output.h). Any error ends it on the spot (failure.h). */
#ifndef CF_TOOLS_COMMON_COMMAND_H
#define CF_TOOLS_COMMON_COMMAND_H

#include "common/failure.h"
#include "common/options.h"
#include "common/output.h"
#include "common/progress.h"

/* Sums the profiles. Fails on one that cannot be used. */
struct cf_profile *cf_load_files(struct cf_arena *arena, char **paths, size_t path_count);

/* cf_analyse, with its progress on a terminal. */
struct cf_analysis *cf_analyse_with_progress(struct cf_arena *arena,
                                             const struct cf_profile *profile,
                                             struct cf_analysis_options options);

/* Both, without the pins that the options suppress. */
struct cf_analysis *cf_analyse_files(struct cf_arena *arena, char **paths, size_t path_count,
                                     const struct cf_shared_options *options);

#endif
