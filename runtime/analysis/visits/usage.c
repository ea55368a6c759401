#include "analysis/visits/usage.h"

#include "analysis/visits/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

static double weight_of(const struct cf_visit *visit) {
  return visit->misses ? visit->weight : visit->weight * HIT_VISIT_WEIGHT;
}

static double total_weight(const struct cf_visits *visits) {
  double total = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++)
    total += weight_of(&visits->visits[i]);
  return total;
}

struct piece_range {
  uint32_t first, end;
};

static struct piece_range pieces_of(const struct cf_visits *visits, const struct cf_field *field) {
  uint64_t start = CF_MIN(field->offset_bits / 8, visits->record->size_bytes);
  uint64_t end = start + CF_MIN(field->size_bytes, visits->record->size_bytes);
  struct piece_range range = {cf_first_piece_after(visits, (int64_t)start),
                              cf_first_piece_after(visits, (int64_t)end)};
  if (start < end && range.end < visits->piece_count && visits->pieces[range.end].start_bytes < end)
    range.end++;
  return range;
}

static bool uses(const struct cf_visit *visit, struct piece_range range) {
  for (uint32_t i = range.first; i < CF_MIN(range.end, range.first + MAX_FIELD_PIECES); i++)
    if (visit->uses[i] & CF_PIECE_USED)
      return true;
  return false;
}

static double weight_using(const struct cf_visits *visits, const struct cf_field *field) {
  struct piece_range range = pieces_of(visits, field);
  double weight = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++)
    if (uses(&visits->visits[i], range))
      weight += weight_of(&visits->visits[i]);
  return weight;
}

/* Visits know only bytes, which the alternatives share. But a field is in no more visits than it
 * has uses, nor in more than its own alternative's. */
void cf_describe_union_fields(const struct cf_profile *profile, const struct cf_visits *visits,
                              struct cf_struct_analysis *analysis) {
  const struct cf_visits *own = &visits[analysis->record - profile->structs];
  double total = analysis->union_field_count ? total_weight(own) : 0;
  for (uint32_t i = 0; total > 0 && i < analysis->union_field_count; i++) {
    struct cf_union_field *inner = &analysis->union_fields[i];
    double weight = weight_using(own, &inner->field);
    weight = CF_MIN(weight, (double)cf_field_count(&inner->field));
    if (inner->alternative != CF_NONE && visits[inner->alternative].visit_count) {
      struct cf_field field = inner->field;
      field.offset_bits -= inner->alternative_offset_bits;
      double alternative_weight = weight_using(&visits[inner->alternative], &field);
      weight = CF_MIN(weight, alternative_weight);
    }
    inner->visit_share = weight / total;
  }
}

double *cf_field_shares(struct cf_arena *arena, const struct cf_visits *visits) {
  const struct cf_struct *record = visits->record;
  double *shares = CF_NEW(arena, double, record->field_count);
  double total = total_weight(visits);
  for (uint32_t field = 0; total > 0 && field < record->field_count; field++)
    shares[field] = weight_using(visits, &record->fields[field]) / total;
  return shares;
}

static void describe_visits(const struct cf_visits *visits, uint32_t line_bytes,
                            struct cf_struct_analysis *analysis) {
  double total = total_weight(visits);
  double used_bytes = 0;
  double fetched_bytes = 0;
  double fetched_used_bytes = 0;
  for (uint32_t i = 0; total > 0 && i < visits->visit_count; i++) {
    const struct cf_visit *visit = &visits->visits[i];
    double share = weight_of(visit) / total;
    uint32_t fewest_lines = (visit->used_bytes + line_bytes - 1) / line_bytes;
    analysis->lines_per_visit += share * visit->lines;
    analysis->fewest_lines_per_visit += share * fewest_lines;
    used_bytes += share * visit->used_bytes;
    fetched_bytes += visit->weight * visit->misses * line_bytes;
    fetched_used_bytes += visit->weight * visit->fetched_used_bytes;
  }
  if (fetched_bytes > 0)
    analysis->used_share = CF_MIN(fetched_used_bytes / fetched_bytes, 1.0);
  else if (analysis->lines_per_visit > 0)
    analysis->used_share = used_bytes / (analysis->lines_per_visit * line_bytes);
}

static int compare_line_starts(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_line_start *)right)->share,
                    ((const struct cf_line_start *)left)->share);
}

static void add_line_starts(struct cf_arena *arena, struct cf_arena *scratch,
                            const struct cf_visits *visits, uint32_t line_bytes,
                            struct cf_struct_analysis *analysis) {
  struct cf_line_start *all = CF_NEW(scratch, struct cf_line_start, line_bytes);
  double total = total_weight(visits);
  for (uint32_t i = 0; total > 0 && i < visits->visit_count; i++) {
    uint32_t offset_bytes = visits->visits[i].line_offset_bytes;
    all[offset_bytes].offset_bytes = offset_bytes;
    all[offset_bytes].share += weight_of(&visits->visits[i]) / total;
  }
  cf_sort(scratch, all, line_bytes, sizeof *all, compare_line_starts, NULL);
  for (uint32_t i = 0; i < CF_MIN(line_bytes, MAX_LINE_STARTS); i++)
    if (all[i].share >= MIN_LINE_START_SHARE)
      CF_APPEND(arena, analysis->line_starts, analysis->line_start_count, all[i]);
}

static int compare_by_share(const void *left, const void *right, const void *context) {
  const double *shares = context;
  return CF_COMPARE(shares[*(const uint32_t *)right], shares[*(const uint32_t *)left]);
}

static int compare_affinities(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_affinity *)right)->share,
                    ((const struct cf_affinity *)left)->share);
}

/* For each two of the fields, the share of visits that use both: `count` rows of `count`. */
static double *joint_shares(struct cf_arena *arena, const struct cf_visits *visits,
                            const uint32_t *fields, uint32_t count) {
  struct piece_range ranges[MAX_AFFINITY_FIELDS];
  for (uint32_t i = 0; i < count; i++)
    ranges[i] = pieces_of(visits, &visits->record->fields[fields[i]]);
  double *shares = CF_NEW(arena, double, (size_t)count *count);
  double total = total_weight(visits);
  for (uint32_t index = 0; index < visits->visit_count; index++) {
    const struct cf_visit *visit = &visits->visits[index];
    double share = weight_of(visit) / total;
    uint32_t used[MAX_AFFINITY_FIELDS];
    for (uint32_t i = 0, used_count = 0; i < count; i++)
      if (uses(visit, ranges[i])) {
        for (uint32_t other = 0; other < used_count; other++)
          shares[i * count + used[other]] += share;
        used[used_count++] = i;
      }
  }
  return shares;
}

static void add_affinities(struct cf_arena *arena, struct cf_arena *scratch,
                           const struct cf_visits *visits, struct cf_struct_analysis *analysis) {
  const double *field_shares = analysis->field_visit_shares;
  uint32_t *fields = CF_NEW(scratch, uint32_t, visits->record->field_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < visits->record->field_count; i++)
    if (field_shares[i] >= MIN_AFFINITY_SHARE)
      fields[count++] = i;
  cf_sort(scratch, fields, count, sizeof *fields, compare_by_share, field_shares);
  count = CF_MIN(count, MAX_AFFINITY_FIELDS);
  const double *shares = joint_shares(scratch, visits, fields, count);

  struct cf_affinity *all = CF_NEW(scratch, struct cf_affinity, (size_t)count * count / 2);
  uint32_t found = 0;
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t j = 0; j < i; j++)
      if (shares[i * count + j] >= MIN_AFFINITY_SHARE)
        all[found++] =
            (struct cf_affinity){{CF_MIN(fields[i], fields[j]), CF_MAX(fields[i], fields[j])},
                                 CF_MIN(shares[i * count + j], 1.0)};
  cf_sort(scratch, all, found, sizeof *all, compare_affinities, NULL);
  analysis->affinity_count = CF_MIN(found, MAX_AFFINITIES);
  analysis->affinities = CF_NEW(arena, struct cf_affinity, analysis->affinity_count);
  memcpy(analysis->affinities, all, analysis->affinity_count * sizeof *all);
}

static struct cf_site_misses *worst_lines(struct cf_arena *arena, const struct cf_profile *profile,
                                          const struct cf_struct_tally *tally,
                                          uint32_t *line_count) {
  const struct cf_site_sum *sums = cf_sum_by_line(arena, profile, &tally->site_misses, line_count);
  *line_count = CF_MIN(*line_count, MAX_MISS_SITES);
  struct cf_site_misses *lines = CF_NEW(arena, struct cf_site_misses, *line_count);
  for (uint32_t i = 0; i < *line_count; i++)
    lines[i] = (struct cf_site_misses){sums[i].site, cf_whole_number(sums[i].amount)};
  return lines;
}

void cf_describe_unowned(struct cf_arena *arena, const struct cf_trace *trace,
                         struct cf_analysis *analysis) {
  analysis->unowned_misses = cf_whole_number(trace->unowned.misses);
  analysis->unowned_sites =
      worst_lines(arena, trace->profile, &trace->unowned, &analysis->unowned_site_count);
}

/* Few bursts met it, and nearly all its uses may lie between the others. */
static uint64_t unsampled_misses(const struct cf_trace *trace, const struct cf_struct_tally *tally,
                                 uint64_t count) {
  if (tally->burst_count >= ENOUGH_MEETING_BURSTS ||
      (double)count > MAX_MISSED_GAPS * trace->longest_gap_accesses)
    return 0;
  double miss_rate = tally->sampled_touches < MIN_SAMPLED_TOUCHES
                         ? 1
                         : tally->misses / (tally->misses + tally->hits);
  return cf_whole_number(miss_rate * (double)count);
}

void cf_describe_usage(struct cf_arena *arena, const struct cf_trace *trace,
                       const struct cf_visits *visits, struct cf_struct_analysis *analysis) {
  const struct cf_struct_tally *tally = &trace->tallies[analysis->record - trace->profile->structs];
  analysis->misses = cf_whole_number(tally->misses);
  analysis->misses_error = cf_standard_error(&tally->error);
  analysis->possible_misses = unsampled_misses(trace, tally, analysis->count);
  if (!visits->visit_count)
    return;
  analysis->has_misses = true;
  analysis->field_visit_shares = cf_field_shares(arena, visits);
  describe_visits(visits, trace->cache.line_bytes, analysis);
  analysis->is_overlaid = tally->overlaid_misses > tally->misses / 2;
  analysis->miss_sites = worst_lines(arena, trace->profile, tally, &analysis->miss_site_count);
  struct cf_arena scratch = cf_arena_scratch(arena);
  add_affinities(arena, &scratch, visits, analysis);
  add_line_starts(arena, &scratch, visits, trace->cache.line_bytes, analysis);
  cf_arena_release(&scratch);
}

struct cf_finding cf_hot_cold_finding(struct cf_arena *arena, const struct cf_struct *record,
                                      const double *field_shares) {
  struct cf_finding finding = {.kind = CF_FINDING_HOT_COLD, .stack = CF_NONE};
  double highest = 0;
  for (uint32_t i = 0; i < record->field_count; i++)
    highest = CF_MAX(highest, field_shares[i]);
  for (uint32_t i = 0; i < record->field_count; i++)
    if (field_shares[i] > highest * HOT_SHARE_OF_HOTTEST)
      CF_APPEND(arena, finding.fields, finding.field_count, i);
  return finding;
}
