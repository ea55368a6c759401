/* Any bytes as a response file, and as a configuration file. */
#include "arguments.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

static void split(const char *bytes, size_t size_bytes, bool is_configuration) {
  struct cf_arena arena = {0};
  char *text = strndup(bytes, size_bytes);
  const char *end = text + strlen(text);
  struct cf_arguments words = cf_arguments_split(&arena, text, is_configuration);
  /* The words are not empty, and lie one after another in the text. */
  const char *next = text;
  for (size_t i = 0; i < words.count; i++) {
    if (words.items[i] < next || words.items[i] >= end || !*words.items[i])
      abort();
    next = words.items[i] + strlen(words.items[i]) + 1;
  }
  free(text);
  cf_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  split((const char *)data, size_bytes, false);
  split((const char *)data, size_bytes, true);
  return 0;
}
