#include "profile/read/merge.h"
#include "subcommands.h"

static const char help[] =
    "Usage: cachefrag merge [--max-samples=BYTES] -o OUT PROFILE...\n"
    "Joins profiles into one, whose report is that of them all. OUT may be one of them; it\n"
    "is replaced only once it is complete.\n"
    "\n"
    "Options:\n"
    "  -o, --output=OUT      the file to write\n"
    "  --max-samples=BYTES   keep a fair sample of the accesses, of at most this size (64K to\n"
    "                        4095M); counts and peaks of memory stay exact\n" CF_HELP_OPTION_HELP
    "\n"
    "Example:\n"
    "  CACHEFRAG_OPTIONS=profile=$PWD/test.%p.profile make check\n"
    "  cachefrag merge --max-samples=32M -o all.profile test.*.profile\n";

enum { OPTION_MAX_SAMPLES = CF_OPTION_FIRST_FREE };

int cf_merge_command(struct cf_arena *arena, int argc, char **argv) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'},
      {"max-samples", required_argument, NULL, OPTION_MAX_SAMPLES},
      CF_HELP_OPTION,
      {0}};
  const char *path = NULL;
  uint32_t max_sample_bytes = 0;
  for (int option; (option = cf_next_option(argc, argv, ":ho:", options, help)) != -1;)
    if (option == 'o')
      path = optarg;
    else
      max_sample_bytes = cf_option_number("max-samples", 64 << 10, 4095U << 20);
  if (!path || optind == argc)
    cf_fail("merge needs -o OUT and at least one profile; see 'cachefrag merge --help'");

  FILE *out = cf_open_output(path);
  if (ftell(out) < 0)
    cf_fail("cannot write %s: a profile needs a file, not a pipe or a terminal", path);
  struct cf_error error;
  if (!cf_profile_merge(arena, (const char *const *)argv + optind, (size_t)(argc - optind), out,
                        (struct cf_merge_options){max_sample_bytes, cf_start_progress("merging")},
                        &error))
    cf_fail("%s", error.message);
  cf_close_output(out);
  cf_end_progress();
  return CF_EXIT_DONE;
}
