/* Any bytes as CACHEFRAG_OPTIONS, and as a suppressions file. */
#include "collect/system/options.h"
#include "report/matching/suppressions.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

static void check_complaint(void *text, const char *word, size_t word_bytes, const char *problem) {
  const char *start = text;
  if (word < start || word + word_bytes > start + strlen(start) || !*problem)
    abort();
}

static void parse_options(const char *bytes, size_t size_bytes) {
  static struct cf_options options;
  char *text = strndup(bytes, size_bytes);
  cf_options_set_defaults(&options);
  cf_options_parse(&options, text, check_complaint, text);
  free(text);
  const char *paths[] = {options.profile, options.log_path, options.suppressions,
                         options.strip_path_prefix};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
    if (!memchr(paths[i], '\0', CF_PATH_BYTES))
      abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  parse_options((const char *)data, size_bytes);
  struct cf_arena arena = {0};
  struct cf_error error;
  const struct cf_suppressions *suppressions =
      cf_suppressions_parse(&arena, "input", (const char *)data, size_bytes, &error);
  if (suppressions)
    cf_suppressions_match(suppressions, CF_FINDING_SPLIT, "src/book.h", "book::order<int[2]>");
  else if (strchr(error.message, '\n'))
    abort();
  cf_arena_release(&arena);
  return 0;
}
