#include "common/command.h"
#include "profile/read/read.h"

struct cf_profile *cf_load_files(struct cf_arena *arena, char **paths, size_t path_count) {
  struct cf_error error;
  struct cf_profile *profile = cf_profile_load_watched(
      arena, (const char *const *)paths, path_count, cf_start_progress("reading"), &error);
  if (!profile)
    cf_fail("%s", error.message);
  return profile;
}

struct cf_analysis *cf_analyse_with_progress(struct cf_arena *arena,
                                             const struct cf_profile *profile,
                                             struct cf_analysis_options options) {
  struct cf_reading_progress watcher = cf_start_progress("analysing");
  options.progress = watcher.tell;
  options.progress_context = watcher.context;
  struct cf_analysis *analysis = cf_analyse(arena, profile, &options);
  cf_end_progress();
  return analysis;
}

struct cf_analysis *cf_analyse_files(struct cf_arena *arena, char **paths, size_t path_count,
                                     const struct cf_shared_options *options) {
  struct cf_profile *profile = cf_load_files(arena, paths, path_count);
  cf_suppress_pins(options->report.suppressions, profile);
  return cf_analyse_with_progress(arena, profile, options->analysis);
}
