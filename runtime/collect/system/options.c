#include "collect/system/options.h"

#include "profile/format.h"
#include "support/numbers.h"

#include <string.h>

#define SEPARATORS " \t\r\n,:"

struct span {
  const char *bytes;
  size_t size_bytes;
};

enum option_type { TYPE_TEXT, TYPE_BOOL, TYPE_COLOR, TYPE_NUMBER, TYPE_POWER_OF_TWO };

struct option {
  const char *name;
  size_t offset_bytes;
  enum option_type type;
  const char *default_value;
  const char *help;
  uint32_t least, most; /* of a number that is not 0 */
  const char *expected;
};

#define OPTION(member, kind, value, text)                                                          \
  .name = #member, .offset_bytes = offsetof(struct cf_options, member), .type = (kind),            \
  .default_value = (value), .help = (text)
#define TEXT(member, text)                                                                         \
  {OPTION(member, TYPE_TEXT, "", text), .expected = "the value is too long"}
#define BOOL(member, value, text)                                                                  \
  {OPTION(member, TYPE_BOOL, value, text), .expected = "expected 0 or 1"}
#define NUMBER(member, value, high, text)                                                          \
  {OPTION(member, TYPE_NUMBER, value, text), .most = (high),                                       \
   .expected = "expected a number from 0 to " #high}

static const struct option table[] = {
    TEXT(profile, "Save a profile in this file. %p stands for the process id."),
    BOOL(report, "1", "Print the report at exit."),
    NUMBER(child_report_ms, "1000", 1000000000,
           "CPU time that a forked child after the 8th needs to report."),
    NUMBER(top, "0", 1000000, "How many structs the report describes; 0 fits two screens."),
    NUMBER(exitcode, "0", 255, "Exit status if there are findings; 0 keeps the program's own."),
    BOOL(exitcode_all, "0", "Make exitcode count every kind of finding, such as a pool."),
    TEXT(suppressions, "A file of KIND:STRUCT_GLOB lines that silence findings."),
    TEXT(log_path, "Print to this file, with .PID added, or to stdout or stderr."),
    {OPTION(color, TYPE_COLOR, "auto", "Colour the report: always, never, or auto on a terminal."),
     .expected = "expected auto, always or never"},
    TEXT(strip_path_prefix, "Drop this text, and all before it, from paths in the report."),
    {OPTION(line_size, TYPE_POWER_OF_TWO, "0", "Bytes in a cache line; 0 means this machine's."),
     .least = 16, .most = 256, .expected = "expected 16, 32, 64, 128 or 256"},
    {OPTION(cache_size, TYPE_NUMBER, "0", "Bytes in the L1 data cache; 0 means this machine's."),
     .least = 1024, .most = 64 << 20, .expected = "expected a size from 1K to 64M"},
    NUMBER(cache_ways, "0", 64, "Ways of the L1 data cache; 0 means this machine's."),
    {OPTION(l2_size, TYPE_NUMBER, "0", "Bytes in the L2 cache; 0 means this machine's."),
     .least = 1024, .most = 1 << 30, .expected = "expected a size from 1K to 1024M"},
    {OPTION(l3_size, TYPE_NUMBER, "0", "Bytes in the L3 cache; 0 means this machine's."),
     .least = 1024, .most = 1 << 30, .expected = "expected a size from 1K to 1024M"},
    NUMBER(sampling_rate, "100", 10000, "Percent of the usual sampling rate; 0 only counts."),
    {OPTION(precision, TYPE_NUMBER, "1",
            "Take, keep and analyse this many times the samples, up to 8."),
     .least = 1, .most = CF_MAX_PRECISION, .expected = "expected a number from 1 to 8"},
    BOOL(timing, "1", "Time some loads, to tell how long the program waits for memory."),
    NUMBER(verbosity, "0", 9, "Above 0, also say what the runtime does."),
    BOOL(help, "0", "Print this list at start-up."),
};

static struct span span_of(const char *text) { return (struct span){text, strlen(text)}; }

static bool equals(struct span span, const char *text) {
  return strlen(text) == span.size_bytes && memcmp(span.bytes, text, span.size_bytes) == 0;
}

static bool parse_text(struct span value, char *text) {
  if (value.size_bytes >= CF_PATH_BYTES)
    return false;
  memcpy(text, value.bytes, value.size_bytes);
  text[value.size_bytes] = '\0';
  return true;
}

static bool parse_bool(struct span value, bool *flag) {
  bool is_true = equals(value, "1") || equals(value, "true") || equals(value, "yes");
  if (!is_true && !equals(value, "0") && !equals(value, "false") && !equals(value, "no"))
    return false;
  *flag = is_true;
  return true;
}

static bool parse_color(struct span value, enum cf_color *color) {
  bool is_on = equals(value, "always");
  if (equals(value, "auto"))
    *color = CF_COLOR_AUTO;
  else if (is_on || equals(value, "never") || parse_bool(value, &is_on))
    *color = is_on ? CF_COLOR_ALWAYS : CF_COLOR_NEVER;
  else
    return false;
  return true;
}

static bool parse_number(const struct option *option, struct span value, uint32_t *result) {
  uint32_t number = 0;
  if (!cf_parse_number(value.bytes, value.size_bytes, &number) ||
      (number != 0 && (number < option->least || number > option->most)))
    return false;
  if (option->type == TYPE_POWER_OF_TWO && (number & (number - 1)) != 0)
    return false;
  *result = number;
  return true;
}

static bool set(struct cf_options *options, const struct option *option, struct span value) {
  void *member = (char *)options + option->offset_bytes;
  switch (option->type) {
  case TYPE_TEXT:
    return parse_text(value, member);
  case TYPE_BOOL:
    return parse_bool(value, member);
  case TYPE_COLOR:
    return parse_color(value, member);
  case TYPE_NUMBER:
  case TYPE_POWER_OF_TWO:
    return parse_number(option, value, member);
  }
  return false;
}

/* Applies the option at the cursor and moves past it. Returns what is wrong with it, or null. */
static const char *apply_next(struct cf_options *options, const char **cursor) {
  struct span name = {*cursor, strcspn(*cursor, SEPARATORS "=")};
  *cursor += name.size_bytes;
  if (**cursor != '=')
    return "expected name=value";

  char opening = *++*cursor;
  bool is_quoted = opening == '"' || opening == '\'';
  struct span value = {*cursor + is_quoted, 0};
  value.size_bytes = strcspn(value.bytes, is_quoted ? (char[]){opening, '\0'} : SEPARATORS);
  *cursor = value.bytes + value.size_bytes;
  if (is_quoted && **cursor != opening)
    return "the closing quote is missing";
  *cursor += is_quoted;

  for (const struct option *option = table; option < table + CF_LENGTH(table); option++)
    if (equals(name, option->name))
      return set(options, option, value) ? NULL : option->expected;
  return "unknown option; help=1 lists them";
}

void cf_options_set_defaults(struct cf_options *options) {
  for (const struct option *option = table; option < table + CF_LENGTH(table); option++)
    set(options, option, span_of(option->default_value));
}

void cf_options_parse(struct cf_options *options, const char *text, cf_option_complaint *complain,
                      void *context) {
  while (*(text += strspn(text, SEPARATORS)) != '\0') {
    const char *word = text;
    const char *problem = apply_next(options, &text);
    if (problem)
      complain(context, word, (size_t)(text - word), problem);
  }
}

void cf_options_describe(struct cf_text *text) {
  cf_text_printf(text, "Options for cachefrag, with their defaults. Set them as "
                       "CACHEFRAG_OPTIONS=name=value:name=value\n");
  for (const struct option *option = table; option < table + CF_LENGTH(table); option++)
    cf_text_printf(text, "  %s=%s\n      %s\n", option->name, option->default_value, option->help);
}
