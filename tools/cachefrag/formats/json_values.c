#include "cachefrag/formats/formats.h"
#include "support/numbers.h"
#include "support/printable.h"

json_t *cf_json_text(struct cf_arena *arena, const char *text) {
  json_t *value = json_string(text);
  return value ? value : json_string(cf_printable(arena, text));
}

json_t *cf_json_count(uint64_t count) {
  return json_integer((json_int_t)CF_MIN(count, (uint64_t)INT64_MAX));
}

static int append(const char *bytes, size_t size_bytes, void *out) {
  cf_text_append(out, bytes, size_bytes);
  return 0;
}

void cf_json_append(struct cf_text *out, json_t *value, size_t flags) {
  json_dump_callback(value, append, out, flags);
  json_decref(value);
}
