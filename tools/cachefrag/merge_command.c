#include "profile/read/merge.h"
#include "subcommands.h"

static const char help[] =
    "Usage: cachefrag merge -o OUT PROFILE...\n"
    "Joins profiles into one, whose report is that of them all. OUT may be one of them; it\n"
    "is replaced only once it is complete.\n"
    "\n"
    "Options:\n"
    "  -o, --output=OUT    the file to write\n"
    "  -h, --help          print this help\n"
    "\n"
    "Example:\n"
    "  CACHEFRAG_OPTIONS=profile=$PWD/test.%p.profile make check\n"
    "  cachefrag merge -o all.profile test.*.profile\n";

int cf_merge_command(struct cf_arena *arena, int argc, char **argv) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'}, CF_HELP_OPTION, {0}};
  const char *path = NULL;
  while (cf_next_option(argc, argv, ":ho:", options, help) == 'o')
    path = optarg;
  if (!path || optind == argc)
    cf_fail("merge needs -o OUT and at least one profile; see 'cachefrag merge --help'");

  FILE *out = cf_open_output(path);
  if (ftell(out) < 0)
    cf_fail("cannot write %s: a profile needs a file, not a pipe or a terminal", path);
  struct cf_error error;
  if (!cf_profile_merge(arena, (const char *const *)argv + optind, (size_t)(argc - optind), out,
                        cf_start_progress("merging"), &error))
    cf_fail("%s", error.message);
  cf_close_output(out);
  cf_end_progress();
  return CF_EXIT_DONE;
}
