/* The `cachefrag` command. Saved profiles go in; a report, a merged profile or a comparison comes
 * out. main.c picks a subcommand, which reads its options, has the profiles analysed, and prints.
 * `report` prints through formats/. `diff` pairs up the structs of two analyses (comparison.h), and
 * `apply` hands over to a program of its own, since it needs Clang's libraries. `compare`
 * needs no profile: it runs commands (measure/), and judges their times (statistics/). `tune`
 * does all of these in turn (tune/). */
#ifndef CF_TOOLS_SUBCOMMANDS_H
#define CF_TOOLS_SUBCOMMANDS_H

#include "common/command.h"

/* Each gets its own name as argv[0], and returns an enum cf_exit_status. */
int cf_report_command(struct cf_arena *arena, int argc, char **argv);
int cf_merge_command(struct cf_arena *arena, int argc, char **argv);
int cf_diff_command(struct cf_arena *arena, int argc, char **argv);
int cf_apply_command(struct cf_arena *arena, int argc, char **argv);
int cf_tune_command(struct cf_arena *arena, int argc, char **argv);
int cf_compare_command(struct cf_arena *arena, int argc, char **argv);
int cf_env_command(struct cf_arena *arena, int argc, char **argv);

#endif
