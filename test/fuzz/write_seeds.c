/* Writes the fuzzers' first inputs into the folders profile/ and options/. */
#include "saved_profile.h"

#include <stdio.h>

static bool write_seed(const char *path, struct cf_text seed) {
  FILE *file = fopen(path, "wb");
  if (!file)
    return false;
  bool written = fwrite(seed.bytes, 1, seed.size_bytes, file) == seed.size_bytes;
  return fclose(file) == 0 && written;
}

int main(void) {
  struct cf_arena arena = {0};
  struct cf_text counts = saved_profile(&arena);
  save_unit(&counts, saved_unit_example(), 0, 0);
  save_counters(&counts, 1000000, 10);
  struct cf_text newer = saved_profile(&arena);
  save_newer_unit(&newer, 0);
  save_any_chunk(&newer, CF_CHUNK_KIND_COUNT, 8, "headbody", 9);
  save_counters(&newer, 1000000, 10);
  struct cf_text options = {.arena = &arena};
  cf_text_printf(&options, "profile='a b.%%p':report=0,color=always top=3\nline_size=128:help");
  struct cf_text suppressions = {.arena = &arena};
  cf_text_printf(&suppressions, "# accepted\r\nsplit:book.h:*order*\n*:node[12]\n");
  return !(write_seed("profile/counts", counts) && write_seed("profile/newer", newer) &&
           write_seed("profile/samples", saved_profile_example(&arena)) &&
           write_seed("options/options", options) &&
           write_seed("options/suppressions", suppressions));
}
