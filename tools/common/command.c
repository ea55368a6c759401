#include "common/command.h"

#include "common/output.h"
#include "support/numbers.h"
#include "support/printable.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB, PROGRESS_DELAY_MS = 300, PROGRESS_PERIOD_MS = 100 };

void cf_fail(const char *format, ...) {
  char *message = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&message, format, arguments);
  va_end(arguments);
  struct cf_arena arena = {0};
  cf_end_progress();
  (void)fprintf(stderr, "cachefrag: %s\n",
                length < 0 ? "out of memory" : cf_printable(&arena, message));
  exit(CF_EXIT_BAD_INPUT);
}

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
  char *end = optarg;
  uint64_t number = isdigit((unsigned char)*optarg) ? strtoull(optarg, &end, 10) : UINT64_MAX;
  int suffix = toupper((unsigned char)*end);
  if (suffix == 'K' || suffix == 'M') {
    number = cf_multiply_saturating(number, suffix == 'K' ? KIB : MIB);
    end++;
  }
  if (*end || number < least || number > most)
    cf_fail("--%s takes a number from %u to %u, not '%s'", name, least, most, optarg);
  return (uint32_t)number;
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

void cf_take_shared_option(struct cf_shared_options *options, int option) {
  struct cf_cache *cache = &options->analysis.cache;
  if (option == CF_OPTION_LINE_SIZE) {
    cache->line_bytes = cf_option_number("line-size", 16, 256);
    if (!cf_is_power_of_two(cache->line_bytes))
      cf_fail("--line-size takes a power of two, not '%s'", optarg);
  } else if (option == CF_OPTION_CACHE_SIZE) {
    cache->size_bytes = cf_option_number("cache-size", KIB, 64 * MIB);
  } else if (option == CF_OPTION_CACHE_WAYS) {
    cache->ways = cf_option_number("cache-ways", 1, 64);
  } else {
    options->color = (enum cf_color_choice)cf_option_choice("color", "auto|always|never");
  }
}

static bool is_capable_terminal(int descriptor) {
  const char *terminal = getenv("TERM");
  return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool cf_wants_color(const struct cf_shared_options *options, const char *output_path) {
  const char *no_color = getenv("NO_COLOR");
  if (options->color != CF_COLOR_ON_TERMINAL)
    return options->color == CF_COLOR_ON;
  return !output_path && is_capable_terminal(STDOUT_FILENO) && !(no_color && *no_color);
}

/* There is one terminal, so there is one of these. */
static struct {
  int64_t next_ms;
  bool shown;
} progress;

static int64_t now_ms(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void show_progress(void *activity, uint32_t done, uint32_t total) {
  if (!progress.next_ms)
    progress.next_ms = now_ms() + PROGRESS_DELAY_MS;
  if (now_ms() < progress.next_ms || total == 0)
    return;
  progress.next_ms = now_ms() + PROGRESS_PERIOD_MS;
  progress.shown = true;
  (void)fprintf(stderr, "\rcachefrag: %s, %u%%\033[K", (const char *)activity,
                (unsigned)(100ULL * done / total));
}

struct cf_reading_progress cf_start_progress(const char *activity) {
  if (!is_capable_terminal(STDERR_FILENO))
    return (struct cf_reading_progress){0};
  show_progress((void *)activity, 0, 1);
  return (struct cf_reading_progress){show_progress, (void *)activity};
}

void cf_end_progress(void) {
  if (progress.shown)
    (void)fputs("\r\033[K", stderr);
  progress.shown = false;
}

struct cf_analysis *cf_analyse_files(struct cf_arena *arena, char **paths, size_t path_count,
                                     struct cf_analysis_options options) {
  struct cf_error error;
  const struct cf_profile *profile = cf_profile_load_watched(
      arena, (const char *const *)paths, path_count, cf_start_progress("reading"), &error);
  if (!profile)
    cf_fail("%s", error.message);
  struct cf_reading_progress watcher = cf_start_progress("analysing");
  options.progress = watcher.tell;
  options.progress_context = watcher.context;
  struct cf_analysis *analysis = cf_analyse(arena, profile, &options);
  cf_end_progress();
  return analysis;
}
