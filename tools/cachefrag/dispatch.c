/* The subcommands that lead to other programs of the installation. */
#include "common/other_programs.h"
#include "subcommands.h"
#include "support/shell.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char env_help[] =
    "Usage: cachefrag env\n"
    "Prints shell code that puts cachefrag's drivers first on the PATH, under the names\n"
    "clang and clang++.\n"
    "\n"
    "Example:\n"
    "  eval \"$(cachefrag env)\"\n"
    "  clang -O2 -fsanitize=cachefrag app.c -o app\n";

int cf_apply_command(struct cf_arena *arena, int argc, char **argv) {
  (void)argc;
  argv[0] = cf_installed_path(arena, "lib/cachefrag/cachefrag-apply");
  execv(argv[0], argv);
  cf_fail("cannot run %s: %s", argv[0], strerror(errno));
}

int cf_env_command(struct cf_arena *arena, int argc, char **argv) {
  static const struct option options[] = {CF_HELP_OPTION, {0}};
  cf_next_option(argc, argv, ":h", options, env_help);
  if (optind < argc)
    cf_fail("env takes no arguments; see 'cachefrag env --help'");
  const char *directory = cf_installed_path(arena, "lib/cachefrag/bin");
  if (access(directory, X_OK) != 0)
    cf_fail("%s: %s", directory, strerror(errno));
  if (strchr(directory, ':'))
    cf_fail("%s cannot be put on the PATH, since it holds a colon", directory);
  const char *code =
      cf_format(arena, "export PATH=%s\"${PATH:+:$PATH}\"\n", cf_shell_quoted(arena, directory));
  cf_write_output(NULL, code, strlen(code));
  return CF_EXIT_DONE;
}
