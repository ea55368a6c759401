#include "cachefrag/formats/formats.h"
#include "report/matching/pattern.h"
#include "report/report_text.h"
#include "subcommands.h"
#include "support/numbers.h"

#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: cachefrag report [OPTION]... PROFILE...\n"
    "Prints the report for the profiles, summed. A profile may be that of a process that is\n"
    "still running.\n"
    "\n"
    "Options:\n"
    "  --format=FORMAT       text (default), json, html or sarif\n"
    "  -o, --output=FILE     write to FILE\n"
    "  --struct=PATTERN      only these structs, in full: NAME, GLOB or FILE:NAME; repeatable\n"
    "  --sort=KEY            rank by time (default), memory, misses (avoidable), count or score\n"
    "  --top=N               describe N structs in the text, however long that makes it\n"
    "  --suppressions=FILE   leave out the findings that match a KIND:STRUCT_GLOB line; the kind\n"
    "                        'pin' sets the structs' pins aside instead\n"
    "  --strip-path-prefix=TEXT\n"
    "                        show paths from after TEXT\n"
    /* The lines that other commands have too. */
    CF_EFFORT_OPTION_HELP CF_CACHE_OPTIONS_HELP CF_COLOR_OPTION_HELP CF_HELP_OPTION_HELP "\n"
    "Examples:\n"
    "  cachefrag report app.profile\n"
    "  cachefrag report --struct='order*' --effort=10 app.profile\n"
    "  cachefrag report --sort=count --top=10 test.*.profile\n"
    "  cachefrag report --line-size=128 --cache-size=128K app.profile\n"
    "  cachefrag report --format=html -o report.html app.profile\n";

static const struct {
  const char *name;
  void (*write)(struct cf_text *out, const struct cf_report *report);
} formats[] = {
    {"text", cf_report_text},
    {"json", cf_write_json},
    {"html", cf_write_html},
    {"sarif", cf_write_sarif},
};

enum { FORMAT = CF_OPTION_FIRST_FREE, SORT, TOP, STRIP_PATH_PREFIX };

static const struct option options[] = {
    {"format", required_argument, NULL, FORMAT},
    {"output", required_argument, NULL, 'o'},
    {"sort", required_argument, NULL, SORT},
    {"top", required_argument, NULL, TOP},
    {"strip-path-prefix", required_argument, NULL, STRIP_PATH_PREFIX},
    CF_ADVICE_OPTIONS,
    CF_CACHE_OPTIONS,
    CF_COLOR_OPTION,
    CF_HELP_OPTION,
    {0},
};

struct request {
  struct cf_shared_options shared;
  const char *output_path;
  uint32_t format;
};

static uint32_t chosen_format(struct cf_arena *arena) {
  struct cf_text names = {.arena = arena};
  for (size_t i = 0; i < CF_LENGTH(formats); i++)
    cf_text_printf(&names, "%s%s", i ? "|" : "", formats[i].name);
  return cf_option_choice("format", names.bytes);
}

static void take_option(struct cf_arena *arena, struct request *request, int option) {
  struct cf_report_options *report = &request->shared.report;
  switch (option) {
  case FORMAT:
    request->format = chosen_format(arena);
    break;
  case 'o':
    request->output_path = strcmp(optarg, "-") == 0 ? NULL : optarg;
    break;
  case SORT:
    report->ranking = (enum cf_ranking)cf_option_choice("sort", "time|misses|count|score|memory");
    break;
  case TOP:
    report->max_structs = cf_option_number("top", 1, INT32_MAX);
    break;
  case STRIP_PATH_PREFIX:
    report->strip_path_prefix = optarg;
    break;
  default:
    cf_take_shared_option(arena, &request->shared, option);
  }
}

static void require_match(struct cf_arena *arena, const struct cf_analysis *analysis,
                          const char *text) {
  struct cf_pattern pattern = cf_pattern_parse(arena, text);
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    const struct cf_struct *record = analysis->structs[i].record;
    if (cf_pattern_matches(&pattern, record->place.file, record->name))
      return;
  }
  cf_fail("no struct that the program touched matches '%s'; a glob such as '*%s*' matches more",
          text, text);
}

static void protect_profile(const char *output_path, const char *profile_path) {
  struct stat output;
  struct stat profile;
  if (output_path && stat(output_path, &output) == 0 && stat(profile_path, &profile) == 0 &&
      output.st_dev == profile.st_dev && output.st_ino == profile.st_ino)
    cf_fail("the report would replace the profile %s", profile_path);
}

/* A pipe cannot be read again, so the report's commands must not name it. */
static void name_profiles(struct cf_report_options *report, char **paths, size_t count) {
  struct stat status;
  for (size_t i = 0; i < count; i++)
    if (stat(paths[i], &status) != 0 || !S_ISREG(status.st_mode))
      return;
  report->profile_paths = (const char *const *)paths;
  report->profile_count = count;
}

int cf_report_command(struct cf_arena *arena, int argc, char **argv) {
  struct request request = {0};
  for (int option; (option = cf_next_option(argc, argv, ":ho:", options, help)) != -1;)
    take_option(arena, &request, option);
  if (optind == argc)
    cf_fail("report needs a profile; save one with CACHEFRAG_OPTIONS=profile=FILE");
  for (int i = optind; i < argc; i++)
    protect_profile(request.output_path, argv[i]);
  struct cf_report_options *report = &request.shared.report;
  name_profiles(report, argv + optind, (size_t)(argc - optind));
  report->color =
      cf_wants_color(request.shared.color, !request.output_path && isatty(STDOUT_FILENO));

  const struct cf_analysis *analysis =
      cf_analyse_files(arena, argv + optind, (size_t)(argc - optind), &request.shared);
  for (size_t i = 0; i < report->pattern_count; i++)
    require_match(arena, analysis, report->patterns[i]);
  struct cf_text out = {.arena = arena};
  formats[request.format].write(&out, cf_report_make(arena, analysis, report));
  cf_write_output(request.output_path, out.bytes, out.size_bytes);
  return CF_EXIT_DONE;
}
