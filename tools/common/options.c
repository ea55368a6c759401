#include "common/options.h"

#include "common/failure.h"
#include "common/output.h"
#include "support/numbers.h"

#include <stdlib.h>

enum { KIB = 1024, MIB = 1024 * KIB };

int cf_next_option(int argc, char **argv, const char *letters, const struct option *options,
                   const char *help) {
  int option = getopt_long(argc, argv, letters, options, NULL);
  if (option == 'h') {
    cf_write_output(NULL, help, strlen(help));
    exit(CF_EXIT_DONE);
  }
  if (option == ':')
    cf_fail("option '%s' needs a value; see 'cachefrag %s --help'", argv[optind - 1], argv[0]);
  if (option == '?' && optopt > 0 && optopt < CF_OPTION_LINE_SIZE && optopt != 'h')
    cf_fail("unknown option '-%c'; see 'cachefrag %s --help'", optopt, argv[0]);
  if (option == '?')
    cf_fail("unknown option '%s'; see 'cachefrag %s --help'", argv[optind - 1], argv[0]);
  return option;
}

uint32_t cf_option_number(const char *name, uint32_t least, uint32_t most) {
  uint32_t number = 0;
  if (!cf_parse_number(optarg, strlen(optarg), &number) || number < least || number > most)
    cf_fail("--%s takes a number from %u to %u, not '%s'", name, least, most, optarg);
  return number;
}

uint32_t cf_option_choice(const char *name, const char *choices) {
  const char *choice = choices;
  for (uint32_t index = 0; *choice; index++) {
    size_t length = strcspn(choice, "|");
    if (strlen(optarg) == length && strncmp(optarg, choice, length) == 0)
      return index;
    choice += length + (choice[length] == '|');
  }
  cf_fail("--%s takes %s, not '%s'", name, choices, optarg);
}

static void add_pattern(struct cf_arena *arena, struct cf_report_options *report) {
  const char **patterns = (const char **)report->patterns;
  CF_APPEND(arena, patterns, report->pattern_count, optarg);
  report->patterns = patterns;
}

static void load_suppressions(struct cf_arena *arena, struct cf_report_options *report) {
  if (report->suppressions)
    cf_fail("--suppressions may be given only once");
  struct cf_error error;
  report->suppressions = cf_suppressions_load(arena, optarg, &error);
  if (!report->suppressions)
    cf_fail("%s", error.message);
}

void cf_take_shared_option(struct cf_arena *arena, struct cf_shared_options *options, int option) {
  struct cf_cache *cache = &options->analysis.cache;
  switch (option) {
  case CF_OPTION_LINE_SIZE:
    cache->line_bytes = cf_option_number("line-size", 16, 256);
    if (!cf_is_power_of_two(cache->line_bytes))
      cf_fail("--line-size takes a power of two, not '%s'", optarg);
    break;
  case CF_OPTION_CACHE_SIZE:
    cache->size_bytes = cf_option_number("cache-size", KIB, 64 * MIB);
    break;
  case CF_OPTION_CACHE_WAYS:
    cache->ways = cf_option_number("cache-ways", 1, 64);
    break;
  case CF_OPTION_STRUCT:
    add_pattern(arena, &options->report);
    break;
  case CF_OPTION_SUPPRESSIONS:
    load_suppressions(arena, &options->report);
    break;
  case CF_OPTION_EFFORT:
    options->analysis.effort = cf_option_number("effort", 1, 1000);
    break;
  default:
    options->color = (enum cf_color)cf_option_choice("color", "auto|always|never");
  }
}
