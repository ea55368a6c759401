/* The `cachefrag` command: picks the subcommand. */
#include "subcommands.h"
#include "support/numbers.h"

#include <jansson.h>
#include <stdlib.h>

static const char help[] =
    "Usage: cachefrag COMMAND [OPTION]... [PROFILE]...\n"
    "Finds structs that waste cache lines, from the profiles that programs built with\n"
    "cachefrag-cc -fsanitize=cachefrag save.\n"
    "\n"
    "Commands:\n"
    "  report    print the report for one or more profiles, summed\n"
    "  merge     join many profiles into one\n"
    "  apply     turn the suggestions into a patch\n"
    "  diff      show what a change did to layouts and misses\n"
    "  tune      find, by building and timing, the changes that help a project\n"
    "  compare   time two commands against each other\n"
    "  env       print shell code that makes `clang` accept -fsanitize=cachefrag\n"
    "\n"
    "Options:\n"
    "  -h, --help    print this help; after a command, that command's\n"
    "  --version     print the version\n"
    "\n"
    "Example:\n"
    "  cachefrag-cc -O2 -fsanitize=cachefrag app.c -o app\n"
    "  CACHEFRAG_OPTIONS=profile=app.profile ./app\n"
    "  cachefrag report app.profile\n"
    "  cachefrag apply app.profile | git apply\n"
    "\n"
    "Exit status: 0 done, 1 a gate failed, an edit was refused or output differs, 2 bad usage\n"
    "or input.\n";

static const struct {
  const char *name;
  int (*run)(struct cf_arena *arena, int argc, char **argv);
} commands[] = {
    {"report", cf_report_command}, {"merge", cf_merge_command}, {"apply", cf_apply_command},
    {"diff", cf_diff_command},     {"tune", cf_tune_command},   {"compare", cf_compare_command},
    {"env", cf_env_command},
};

/* With it, no call to jansson fails for want of memory and leaves a gap in a document. */
static void *allocate_or_fail(size_t size_bytes) {
  void *memory = malloc(size_bytes);
  if (!memory)
    cf_fail("out of memory");
  return memory;
}

static int print(const char *text) {
  cf_write_output(NULL, text, strlen(text));
  return CF_EXIT_DONE;
}

static int run(int argc, char **argv) {
  struct cf_arena arena = {0};
  for (size_t i = 0; i < CF_LENGTH(commands); i++)
    if (strcmp(argv[0], commands[i].name) == 0)
      return commands[i].run(&arena, argc, argv);
  cf_fail("unknown %s '%s'; see 'cachefrag --help'", argv[0][0] == '-' ? "option" : "command",
          argv[0]);
}

int main(int argc, char **argv) {
  json_set_alloc_funcs(allocate_or_fail, free);
  if (argc < 2) {
    (void)fputs(help, stderr);
    return CF_EXIT_BAD_INPUT;
  }
  if (strcmp(argv[1], "--version") == 0)
    return print("cachefrag " CACHEFRAG_VERSION "\n");
  if (strcmp(argv[1], "help") == 0 && argc > 2)
    return run(2, (char *[]){argv[2], "--help", NULL});
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0)
    return print(help);
  return run(argc - 1, argv + 1);
}
