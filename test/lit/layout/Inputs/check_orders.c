/* Reads the profile of a program from make_structs.py, and holds the layout engine's offsets for
 * each order against those that Clang gave the struct that is declared in that order. */
#include "analysis/layout/layout.h"
#include "profile/read/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct cf_struct *find(const struct cf_profile *profile, const char *name,
                                    size_t name_bytes) {
  for (uint32_t i = 0; i < profile->struct_count; i++)
    if (strlen(profile->structs[i].name) == name_bytes &&
        !memcmp(profile->structs[i].name, name, name_bytes))
      return &profile->structs[i];
  return NULL;
}

static bool agrees(struct cf_arena *arena, const struct cf_struct *original,
                   const struct cf_struct *reordered, const char *order) {
  if (!original || !cf_layout_is_predictable(original))
    return false;
  struct cf_suggestion *layout = cf_layout_present(arena, original);
  uint32_t bases = 0;
  while (original->members[bases].flags & CF_MEMBER_BASE)
    bases++;
  for (uint32_t position = bases; strncmp(order, "_copy", strlen("_copy")) != 0; position++) {
    char *end;
    layout->placements[position].member = bases + (uint32_t)strtoul(order + 1, &end, 10);
    order = end;
  }
  cf_layout_place(original, layout);
  for (uint32_t i = 0; i < original->member_count; i++)
    if (layout->placements[i].offset_bits != reordered->members[i].offset_bits)
      return false;
  return layout->size_bytes == reordered->size_bytes &&
         layout->align_bytes == reordered->align_bytes;
}

int main(int argc, const char **argv) {
  struct cf_arena arena = {0};
  struct cf_error error;
  const struct cf_profile *profile = cf_profile_load(&arena, argv + 1, argc - 1, &error);
  if (!profile) {
    puts(error.message);
    return 1;
  }
  unsigned agreeing = 0;
  unsigned differing = 0;
  for (uint32_t i = 0; i < profile->struct_count; i++) {
    const struct cf_struct *record = &profile->structs[i];
    if (!strstr(record->name, "_copy"))
      continue;
    const char *order = strchr(record->name, '_');
    if (agrees(&arena, find(profile, record->name, order - record->name), record, order)) {
      agreeing++;
    } else {
      differing++;
      printf("%s differs\n", record->name);
    }
  }
  printf("%u orders agree, %u differ\n", agreeing, differing);
  return differing != 0;
}
