#include "work.h"

#include "support/numbers.h"
#include "support/sort.h"

struct cf_count_ratio {
  double ratio, weight;
};

static double whole_count(const struct cf_struct *record) {
  return (double)record->whole_loads + (double)record->whole_stores;
}

static double total_count(const struct cf_struct *record) {
  double count = whole_count(record);
  for (uint32_t i = 0; i < record->field_count; i++)
    count += (double)cf_field_count(&record->fields[i]);
  return count;
}

void cf_work_add_struct(struct cf_arena *arena, struct cf_work *work,
                        const struct cf_struct *before, const struct cf_struct *after,
                        const uint32_t *origins, double share) {
  double total_before = total_count(before);
  double total_after = total_count(after);
  /* The last step is for uses of the whole object. */
  for (uint32_t i = 0; i <= after->field_count; i++) {
    bool is_whole = i == after->field_count;
    if (!is_whole && origins[i] == CF_NONE)
      continue;
    double earlier =
        is_whole ? whole_count(before) : (double)cf_field_count(&before->fields[origins[i]]);
    double later = is_whole ? whole_count(after) : (double)cf_field_count(&after->fields[i]);
    if (earlier > 0 && later > 0)
      CF_APPEND(arena, work->ratios, work->count,
                (struct cf_count_ratio){
                    later / earlier, share * CF_MIN(earlier / total_before, later / total_after)});
  }
}

static int lowest_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_count_ratio *a = left;
  const struct cf_count_ratio *b = right;
  return CF_COMPARE(a->ratio, b->ratio);
}

double cf_work_ratio(struct cf_arena *arena, struct cf_work *work) {
  cf_sort(arena, work->ratios, work->count, sizeof *work->ratios, lowest_first, NULL);
  double half_weight = 0;
  for (size_t i = 0; i < work->count; i++)
    half_weight += work->ratios[i].weight / 2;
  for (size_t i = 0; i < work->count; i++) {
    half_weight -= work->ratios[i].weight;
    if (half_weight <= 0)
      return work->ratios[i].ratio;
  }
  return 0;
}
