/* `cachefrag compare`: times two commands against each other. */
#include "cachefrag/formats/formats.h"
#include "cachefrag/measure/figures.h"
#include "cachefrag/measure/status.h"
#include "cachefrag/measure/timing_options.h"
#include "subcommands.h"

#include <inttypes.h>
#include <math.h>

static const char help[] =
    "Usage: cachefrag compare [OPTION]... OLD NEW\n"
    "Runs two shell commands in pairs, in random order, until it is clear whether NEW is faster.\n"
    "Prints their time, peak memory, page faults and the processor's counters, and checks that\n"
    "they print the same.\n"
    "\n"
    "Options:\n"
    "  --time-limit=MINUTES  stop then; the default is 2, or the time of 20 pairs if longer\n"
    "  --events=LIST         count these of cycles, instructions, l1-misses, cache-misses,\n"
    "                        tlb-misses (the default), branch-misses, minor-faults, major-faults\n"
    /* The lines that other commands have too. */
    CF_TIMING_OPTIONS_HELP CF_HELP_OPTION_HELP "\n"
    "Exit status: 0 if done, 1 if the output differs, and 2 on bad usage or if a command fails.\n"
    "\n"
    "Example:\n"
    "  cachefrag compare './old input.txt' './new input.txt'\n";

enum { DEFAULT_LIMIT_SECONDS = 120, DEFAULT_LIMIT_PAIRS = 20 };

static const char *const side_names[] = {[CF_OLD_SIDE] = "old", [CF_NEW_SIDE] = "new"};

struct side {
  const char *command;
  bool has_run;
  uint64_t checksum; /* of its first run */
  bool output_varies;
  double costs[CF_MAX_COSTS][CF_MAX_PAIRS];
};

struct comparer {
  struct cf_arena *arena;
  struct cf_timing_options options;
  struct cf_perf_events events;
  const char *why_not_counted;
  struct side sides[CF_SIDE_COUNT];
  bool has_failed;
  struct cf_measured_gain gain;
};

static bool run_side(void *context, enum cf_side which, uint32_t pair, struct cf_sample *sample) {
  struct comparer *comparer = context;
  struct side *side = &comparer->sides[which];
  struct cf_run run;
  cf_run_command(&(struct cf_command){.text = side->command, .events = comparer->events}, INFINITY,
                 NULL, &run);
  if (run.ending == CF_FAILED) {
    cf_show_failure(side->command, &run);
    comparer->has_failed = true;
  }
  if (run.ending != CF_SUCCEEDED)
    return false;
  if (!side->has_run)
    side->checksum = run.checksum;
  side->has_run = true;
  side->output_varies |= run.checksum != side->checksum;
  for (int cost = 0; cost < CF_MAX_COSTS; cost++)
    side->costs[cost][pair] = run.exit.costs[cost];
  *sample = cf_sample_of(&run, &comparer->options);
  return true;
}

static void measure(struct comparer *comparer) {
  cf_start_work();
  if (comparer->options.limit_seconds > 0)
    cf_set_time_limit(comparer->options.limit_seconds);
  cf_begin_step("warming up");
  struct cf_sample unused;
  if (run_side(comparer, CF_OLD_SIDE, 0, &unused))
    run_side(comparer, CF_NEW_SIDE, 0, &unused);
  if (!comparer->has_failed) {
    if (comparer->options.limit_seconds == 0)
      cf_set_time_limit(fmax(DEFAULT_LIMIT_SECONDS, DEFAULT_LIMIT_PAIRS * cf_elapsed_seconds()));
    cf_begin_step("timing pairs of runs");
    struct cf_series series;
    cf_start_series(&series, &comparer->options, run_side, comparer);
    cf_run_pairs(comparer->arena, &series);
    comparer->gain = series.gain;
  }
  cf_end_step();
}

static bool have_both_run(const struct comparer *comparer) {
  return comparer->sides[CF_OLD_SIDE].has_run && comparer->sides[CF_NEW_SIDE].has_run;
}

static bool does_output_vary(const struct comparer *comparer) {
  return comparer->sides[CF_OLD_SIDE].output_varies || comparer->sides[CF_NEW_SIDE].output_varies;
}

static bool does_output_differ(const struct comparer *comparer) {
  const struct side *sides = comparer->sides;
  return have_both_run(comparer) &&
         (does_output_vary(comparer) || sides[CF_OLD_SIDE].checksum != sides[CF_NEW_SIDE].checksum);
}

static struct cf_quartiles quartiles_of(const struct comparer *comparer, enum cf_side side,
                                        uint32_t cost) {
  return cf_quartiles_of(comparer->arena, comparer->sides[side].costs[cost],
                         comparer->gain.pair_count);
}

static const char *checksum_text(struct cf_arena *arena, const struct side *side) {
  return cf_format(arena, "%016" PRIx64, side->checksum);
}

static const char *amount_text(struct cf_arena *arena, uint32_t cost, double value) {
  if (cost == CF_WALL_SECONDS || cost == CF_CPU_SECONDS)
    return value < 1 ? cf_format(arena, "%.1f ms", value * 1e3) : cf_format(arena, "%.3f s", value);
  if (cost == CF_PEAK_BYTES)
    return cf_format(arena, "%.1f MiB", value / (1024 * 1024));
  return value < 1e7 ? cf_format(arena, "%.0f", value) : cf_format(arena, "%.1fM", value / 1e6);
}

static const char *cost_cell(struct cf_arena *arena, uint32_t cost, struct cf_quartiles values) {
  if (isnan(values.median))
    return "not counted";
  double spread = values.median > 0 ? (values.upper - values.lower) / 2 / values.median : 0;
  return cf_format(arena, "%s +-%4.1f%%", amount_text(arena, cost, values.median), 100 * spread);
}

static void add_table(struct cf_text *out, const struct comparer *comparer) {
  static const char *const labels[] = {[CF_WALL_SECONDS] = "wall time",
                                       [CF_CPU_SECONDS] = "CPU time",
                                       [CF_PEAK_BYTES] = "peak memory",
                                       [CF_PAGE_FAULTS] = "page faults"};
  struct cf_arena *arena = out->arena;
  uint32_t pairs = comparer->gain.pair_count;
  cf_text_printf(out, "%-19s %20s %20s %9s\n",
                 cf_format(arena, "median of %u run%s", pairs, pairs == 1 ? "" : "s"),
                 side_names[CF_OLD_SIDE], side_names[CF_NEW_SIDE], "change");
  for (uint32_t cost = 0; cost < CF_FIRST_EVENT + comparer->events.count; cost++) {
    struct cf_quartiles before = quartiles_of(comparer, CF_OLD_SIDE, cost);
    struct cf_quartiles after = quartiles_of(comparer, CF_NEW_SIDE, cost);
    const char *label =
        cost < CF_FIRST_EVENT ? labels[cost] : comparer->events.items[cost - CF_FIRST_EVENT]->name;
    cf_text_printf(out, "%-19s %20s %20s", label, cost_cell(arena, cost, before),
                   cost_cell(arena, cost, after));
    if (before.median > 0 && !isnan(after.median))
      cf_text_printf(out, " %+8.1f%%", 100 * (after.median / before.median - 1));
    cf_text_printf(out, "\n");
  }
  cf_text_printf(out, "%-19s", "output checksum");
  for (const struct side *side = comparer->sides; side < comparer->sides + CF_SIDE_COUNT; side++)
    cf_text_printf(out, " %20s", side->output_varies ? "varies" : checksum_text(arena, side));
  cf_text_printf(out, "\n");
}

static const char *output_text(const struct comparer *comparer) {
  if (!have_both_run(comparer) || comparer->options.ignores_output)
    return "output not compared";
  if (does_output_vary(comparer))
    return "output varies from run to run (see --ignore-output)";
  return does_output_differ(comparer) ? "different output" : "same output";
}

static void print_text(const struct comparer *comparer) {
  struct cf_text out = {.arena = comparer->arena};
  if (comparer->gain.pair_count)
    add_table(&out, comparer);
  cf_text_printf(&out, "SUMMARY: cachefrag: %s, %s\n", cf_gain_text(out.arena, &comparer->gain),
                 output_text(comparer));
  cf_write_output(NULL, out.bytes, out.size_bytes);
}

static json_t *side_json(const struct comparer *comparer, enum cf_side which) {
  static const char *const keys[] = {[CF_WALL_SECONDS] = "wall_seconds",
                                     [CF_CPU_SECONDS] = "cpu_seconds",
                                     [CF_PEAK_BYTES] = "peak_bytes",
                                     [CF_PAGE_FAULTS] = "page_faults"};
  const struct side *side = &comparer->sides[which];
  bool has_checksum = side->has_run && !side->output_varies;
  json_t *object =
      json_pack("{so ss?}", "command", cf_json_text(comparer->arena, side->command), "checksum",
                has_checksum ? checksum_text(comparer->arena, side) : NULL);
  json_t *events = json_object();
  for (uint32_t cost = 0; cost < CF_FIRST_EVENT + comparer->events.count; cost++) {
    struct cf_quartiles values = quartiles_of(comparer, which, cost);
    json_t *item = json_object();
    cf_json_set_real(item, "median", values.median);
    cf_json_set_real(item, "lower_quartile", values.lower);
    cf_json_set_real(item, "upper_quartile", values.upper);
    if (cost < CF_FIRST_EVENT)
      json_object_set_new(object, keys[cost], item);
    else
      json_object_set_new(events, comparer->events.items[cost - CF_FIRST_EVENT]->name, item);
  }
  json_object_set_new(object, "events", events);
  return object;
}

static void print_json(const struct comparer *comparer) {
  json_t *document = json_object();
  cf_json_set_gain(document, &comparer->gain);
  json_object_set_new(document, "same_output",
                      have_both_run(comparer) ? json_boolean(!does_output_differ(comparer))
                                              : json_null());
  for (enum cf_side side = CF_OLD_SIDE; side < CF_SIDE_COUNT; side++)
    json_object_set_new(document, side_names[side], side_json(comparer, side));
  if (comparer->why_not_counted)
    json_object_set_new(document, "not_counted", json_string(comparer->why_not_counted));
  cf_print_json(comparer->arena, document);
}

static void read_options(struct comparer *comparer, int argc, char **argv) {
  enum { EVENTS = CF_OPTION_AFTER_TIMING };
  static const struct option options[] = {
      {"events", required_argument, NULL, EVENTS}, CF_TIMING_OPTIONS, CF_HELP_OPTION, {0}};
  const char *events = CF_HARDWARE_EVENTS;
  for (int option; (option = cf_next_option(argc, argv, ":h", options, help)) != -1;)
    if (option == EVENTS)
      events = optarg;
    else
      cf_take_timing_option(&comparer->options, option);
  if (argc - optind != CF_SIDE_COUNT || !*argv[optind] || !*argv[optind + 1])
    cf_fail("compare needs two commands, each in quotes; see 'cachefrag compare --help'");
  comparer->sides[CF_OLD_SIDE].command = argv[optind];
  comparer->sides[CF_NEW_SIDE].command = argv[optind + 1];
  comparer->events = cf_parse_events(comparer->arena, events);
}

int cf_compare_command(struct cf_arena *arena, int argc, char **argv) {
  struct comparer *comparer = CF_NEW(arena, struct comparer, 1);
  comparer->arena = arena;
  read_options(comparer, argc, argv);
  comparer->why_not_counted = cf_drop_uncountable_events(arena, &comparer->events);
  if (comparer->why_not_counted)
    cf_say("cachefrag: %s", comparer->why_not_counted);
  measure(comparer);
  if (comparer->has_failed)
    return CF_EXIT_BAD_INPUT;
  if (cf_must_stop())
    cf_say("cachefrag: %s", cf_is_interrupted() ? "interrupted" : "the time is up");
  if (comparer->options.prints_json)
    print_json(comparer);
  else
    print_text(comparer);
  return does_output_differ(comparer) && !comparer->options.ignores_output ? CF_EXIT_GATE_FAILED
                                                                           : CF_EXIT_DONE;
}
