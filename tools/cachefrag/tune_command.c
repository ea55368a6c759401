/* `cachefrag tune`: reads the options, and hands over to tune/. */
#include "cachefrag/tune/summary.h"
#include "cachefrag/tune/tune.h"
#include "subcommands.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: cachefrag tune --build=COMMAND --run=COMMAND [OPTION]...\n"
    "Profiles the project in the working directory, tries the most promising changes, and prints\n"
    "a patch of those that keep its output, pass its tests, and measurably save time or memory.\n"
    "It works in copies under TMPDIR. Progress and the result go to standard error.\n"
    "\n"
    "Options:\n"
    "  --build=COMMAND       builds the project, with your own compiler and flags\n"
    "  --run=COMMAND         runs the work to be timed; it may start and stop a server\n"
    "  --test=COMMAND        must succeed too\n"
    "  --time-limit=MINUTES  end then, with what is proved; the default is 15, or the time of\n"
    "                        10 builds and 240 runs if longer\n"
    "  --max-slowdown=PERCENT\n"
    "                        give up this much time for less memory (default 0)\n"
    "  --max-growth=PERCENT  give up this much memory for less time (default 0)\n"
    "  --suppressions=FILE   leave out the findings that match a KIND:STRUCT_GLOB line; the kind\n"
    "                        'pin' sets the structs' pins aside instead\n"
    /* The lines that other commands have too. */
    CF_TIMING_OPTIONS_HELP CF_HELP_OPTION_HELP "\n"
    "Exit status: 0 if done, also when nothing helped or it ended early, and 2 on bad usage or if\n"
    "the unchanged project fails to build, run or pass its tests.\n"
    "\n"
    "Example:\n"
    "  cachefrag tune --build 'make -j' --run './bench large.txt' --test 'make check' > "
    "layout.diff\n"
    "  git apply layout.diff\n";

enum { BUILD = CF_OPTION_AFTER_TIMING, RUN, TEST, MAX_SLOWDOWN, MAX_GROWTH };

static const struct option options[] = {
    {"build", required_argument, NULL, BUILD},
    {"run", required_argument, NULL, RUN},
    {"test", required_argument, NULL, TEST},
    {"max-slowdown", required_argument, NULL, MAX_SLOWDOWN},
    {"max-growth", required_argument, NULL, MAX_GROWTH},
    {"suppressions", required_argument, NULL, CF_OPTION_SUPPRESSIONS},
    CF_TIMING_OPTIONS,
    CF_HELP_OPTION,
    {0},
};

static const char *option_command(const char *name, const char *earlier) {
  if (earlier || !*optarg)
    cf_fail("--%s takes one command, which may join several with &&", name);
  return optarg;
}

static double option_share(const char *name) {
  return cf_option_real(name, "a percentage", 0, 1e6) / 100;
}

/* The file is read here as well, so that a mistake in it shows before the builds. */
static const char *option_suppressions(struct cf_arena *arena, struct cf_shared_options *shared) {
  cf_take_shared_option(arena, shared, CF_OPTION_SUPPRESSIONS);
  const char *path = realpath(optarg, CF_NEW(arena, char, PATH_MAX));
  if (!path)
    cf_fail("--suppressions needs a file that can be read again: %s: %s", optarg, strerror(errno));
  return path;
}

static void read_options(struct cf_tuning *tuning, int argc, char **argv) {
  const char **commands = tuning->project.commands;
  struct cf_shared_options shared = {0};
  for (int option; (option = cf_next_option(argc, argv, ":h", options, help)) != -1;)
    if (option == BUILD)
      commands[CF_BUILD_STEP] = option_command("build", commands[CF_BUILD_STEP]);
    else if (option == RUN)
      commands[CF_RUN_STEP] = option_command("run", commands[CF_RUN_STEP]);
    else if (option == TEST)
      commands[CF_TEST_STEP] = option_command("test", commands[CF_TEST_STEP]);
    else if (option == MAX_SLOWDOWN)
      tuning->tolerance.slowdown = option_share("max-slowdown");
    else if (option == MAX_GROWTH)
      tuning->tolerance.growth = option_share("max-growth");
    else if (option == CF_OPTION_SUPPRESSIONS)
      tuning->project.suppressions_path = option_suppressions(tuning->arena, &shared);
    else
      cf_take_timing_option(&tuning->options, option);
  if (optind < argc)
    cf_fail("unexpected '%s'; put each command in quotes", argv[optind]);
  if (!commands[CF_BUILD_STEP] || !commands[CF_RUN_STEP])
    cf_fail("tune needs --build and --run; see 'cachefrag tune --help'");
}

int cf_tune_command(struct cf_arena *arena, int argc, char **argv) {
  struct cf_tuning tuning = {.arena = arena};
  read_options(&tuning, argc, argv);
  cf_tune(&tuning);
  if (tuning.has_failed)
    return CF_EXIT_BAD_INPUT;
  cf_print_tuning(&tuning);
  return CF_EXIT_DONE;
}
