#include "analysis/trace/site_sums.h"

#include "support/numbers.h"
#include "support/sort.h"

void cf_add_site_sum(struct cf_arena *arena, struct cf_site_sums *sums, struct cf_site_sum more) {
  uint32_t *index =
      cf_map_entry(arena, &sums->indices, (uint64_t)more.struct_index << 32 | more.site);
  if (*index == CF_MAP_ABSENT) {
    *index = sums->count;
    CF_APPEND(arena, sums->sums, sums->count, more);
  } else {
    sums->sums[*index].amount += more.amount;
  }
}

static int compare_places(const void *left, const void *right, const void *context) {
  const struct cf_site *sites = context;
  const struct cf_place *a = &sites[((const struct cf_site_sum *)left)->site].place;
  const struct cf_place *b = &sites[((const struct cf_site_sum *)right)->site].place;
  if (a->line != b->line)
    return CF_COMPARE(a->line, b->line);
  int by_file = strcmp(a->file, b->file);
  return by_file ? by_file : strcmp(a->function, b->function);
}

static int largest_first(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_site_sum *)right)->amount,
                    ((const struct cf_site_sum *)left)->amount);
}

struct cf_site_sum *cf_sum_by_line(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_site_sums *sums, uint32_t *line_count) {
  struct cf_site_sum *lines = CF_NEW(arena, struct cf_site_sum, sums->count);
  for (uint32_t i = 0; i < sums->count; i++)
    lines[i] = sums->sums[i];
  /* The sorts are stable, so each line's worst site comes first. */
  cf_sort(arena, lines, sums->count, sizeof *lines, largest_first, NULL);
  cf_sort(arena, lines, sums->count, sizeof *lines, compare_places, profile->sites);
  uint32_t count = 0;
  for (uint32_t i = 0; i < sums->count; i++)
    if (count && compare_places(&lines[count - 1], &lines[i], profile->sites) == 0)
      lines[count - 1].amount += lines[i].amount;
    else
      lines[count++] = lines[i];
  cf_sort(arena, lines, count, sizeof *lines, largest_first, NULL);
  *line_count = count;
  return lines;
}
