#include "report/matching/suppressions.h"

#include "analysis/result/pins.h"
#include "report/matching/pattern.h"
#include "support/printable.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 20, ANY_KIND = -1, PIN_KIND = -2, UNKNOWN_KIND = -3 };

struct rule {
  int kind; /* a cf_finding_kind, PIN_KIND, or ANY_KIND for every kind of finding */
  struct cf_pattern pattern;
};

struct cf_suppressions {
  struct rule *rules;
  uint32_t rule_count;
};

static const char blanks[] = " \t\f\v";

static char *trim(char *text) {
  text += strspn(text, blanks);
  for (size_t size = strlen(text); size && strchr(blanks, text[size - 1]); size--)
    text[size - 1] = '\0';
  return text;
}

static void cut_comment(char *line) {
  for (char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#'))
    if (mark == line || strchr(blanks, mark[-1])) {
      *mark = '\0';
      return;
    }
}

static int parse_kind(const char *name) {
  for (int kind = 0; kind < CF_FINDING_KIND_COUNT; kind++)
    if (strcmp(name, cf_finding_kind_name((enum cf_finding_kind)kind)) == 0)
      return kind;
  if (strcmp(name, "pin") == 0)
    return PIN_KIND;
  return strcmp(name, "*") == 0 ? ANY_KIND : UNKNOWN_KIND;
}

static const char *list_kinds(struct cf_arena *arena) {
  struct cf_text list = {.arena = arena};
  for (int kind = 0; kind < CF_FINDING_KIND_COUNT; kind++)
    cf_text_printf(&list, "%s, ", cf_finding_kind_name((enum cf_finding_kind)kind));
  return list.bytes;
}

/* Returns what is wrong with the line, or null. */
static const char *add_line(struct cf_arena *arena, struct cf_suppressions *suppressions,
                            char *line) {
  cut_comment(line);
  line = trim(line);
  if (!*line)
    return NULL;
  char *colon = strchr(line, ':');
  if (!colon || !colon[1])
    return cf_format(arena, "expected KIND:STRUCT_GLOB, found '%s'", cf_printable(arena, line));
  *colon = '\0';
  int kind = parse_kind(trim(line));
  if (kind == UNKNOWN_KIND)
    return cf_format(arena, "unknown kind '%s'; use %spin or *", cf_printable(arena, line),
                     list_kinds(arena));
  CF_APPEND(arena, suppressions->rules, suppressions->rule_count,
            (struct rule){kind, cf_pattern_parse(arena, trim(colon + 1))});
  return NULL;
}

static struct cf_suppressions *fail(struct cf_arena *arena, const char *path, const char *cause,
                                    struct cf_error *error) {
  error->message = cf_format(arena, "%s: %s", cf_printable(arena, path), cause);
  return NULL;
}

struct cf_suppressions *cf_suppressions_parse(struct cf_arena *arena, const char *path,
                                              const char *bytes, size_t size_bytes,
                                              struct cf_error *error) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  if (size_bytes > MAX_FILE_BYTES)
    return fail(arena, path, "suppressions are over the limit of 1 MiB", error);
  if (memchr(bytes, '\0', size_bytes))
    return fail(arena, path, "not a suppressions file: it must be UTF-8 text", error);
  char *line = memcpy(CF_NEW(arena, char, size_bytes + 1), bytes, size_bytes);
  if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
    line += strlen(byte_order_mark);

  struct cf_suppressions *suppressions = CF_NEW(arena, struct cf_suppressions, 1);
  for (uint32_t number = 1; *line; number++) {
    char *end = line + strcspn(line, "\r\n");
    char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    const char *problem = add_line(arena, suppressions, line);
    if (problem)
      return fail(arena, cf_format(arena, "%s:%u", path, number), problem, error);
    line = next;
  }
  return suppressions;
}

struct cf_suppressions *cf_suppressions_load(struct cf_arena *arena, const char *path,
                                             struct cf_error *error) {
  char *bytes = CF_NEW(arena, char, MAX_FILE_BYTES + 1);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return fail(arena, path, strerror(errno), error);
  size_t size_bytes = 0;
  ssize_t got_bytes = 0;
  do {
    size_bytes += (size_t)got_bytes;
    got_bytes =
        TEMP_FAILURE_RETRY(read(descriptor, bytes + size_bytes, MAX_FILE_BYTES + 1 - size_bytes));
  } while (got_bytes > 0);
  int cause = errno;
  close(descriptor);
  return got_bytes < 0 ? fail(arena, path, strerror(cause), error)
                       : cf_suppressions_parse(arena, path, bytes, size_bytes, error);
}

static bool has_rule(const struct cf_suppressions *suppressions, int kind, const char *file,
                     const char *name) {
  for (uint32_t i = 0; suppressions && i < suppressions->rule_count; i++) {
    const struct rule *rule = &suppressions->rules[i];
    if (rule->kind == kind && cf_pattern_matches(&rule->pattern, file, name))
      return true;
  }
  return false;
}

bool cf_suppressions_match(const struct cf_suppressions *suppressions, enum cf_finding_kind kind,
                           const char *file, const char *name) {
  return has_rule(suppressions, (int)kind, file, name) ||
         has_rule(suppressions, ANY_KIND, file, name);
}

bool cf_suppressions_match_pins(const struct cf_suppressions *suppressions, const char *file,
                                const char *name) {
  return has_rule(suppressions, PIN_KIND, file, name);
}

void cf_suppress_pins(const struct cf_suppressions *suppressions, struct cf_profile *profile) {
  for (uint32_t i = 0; i < profile->struct_count; i++) {
    struct cf_struct *record = &profile->structs[i];
    if (!record->pin_count ||
        !cf_suppressions_match_pins(suppressions, record->place.file, record->name))
      continue;
    uint32_t kept_count = 0;
    for (uint32_t k = 0; k < record->pin_count; k++)
      if (!cf_pin_is_liftable(&record->pins[k]))
        record->pins[kept_count++] = record->pins[k];
    record->suppressed_pin_count += record->pin_count - kept_count;
    record->pin_count = kept_count;
  }
}
