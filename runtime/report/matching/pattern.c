#include "report/matching/pattern.h"

#include <fnmatch.h>
#include <string.h>

struct cf_pattern cf_pattern_parse(struct cf_arena *arena, const char *text) {
  static const char *const keywords[] = {"struct ", "union ", "class "};
  for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
    if (strncmp(text, keywords[i], strlen(keywords[i])) == 0)
      text += strlen(keywords[i]);

  char *copy = cf_arena_string(arena, text);
  char *colon = strchr(copy, ':');
  while (colon && colon[1] == ':')
    colon = strchr(colon + 2, ':');
  if (!colon)
    return (struct cf_pattern){.whole = copy};
  *colon = '\0';
  return (struct cf_pattern){cf_arena_string(arena, text), copy, colon + 1};
}

static bool glob_matches(const char *glob, const char *text) {
  return strcmp(glob, text) == 0 || (strpbrk(glob, "*?[\\") && fnmatch(glob, text, 0) == 0);
}

static bool file_matches(const char *glob, const char *file) {
  while (!glob_matches(glob, file)) {
    const char *slash = strchr(file, '/');
    if (!slash)
      return false;
    file = slash + 1;
  }
  return true;
}

bool cf_pattern_matches(const struct cf_pattern *pattern, const char *file, const char *name) {
  return glob_matches(pattern->whole, name) ||
         (pattern->file && glob_matches(pattern->name, name) && file_matches(pattern->file, file));
}
