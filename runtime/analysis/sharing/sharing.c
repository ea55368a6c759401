#include "analysis/sharing/sharing.h"

#include "analysis/sharing/thresholds.h"
#include "profile/allocator.h"
#include "support/numbers.h"
#include "support/sort.h"

struct scan {
  const struct cf_profile *profile;
  struct cf_sharing *sharing;
  struct cf_range_finder *finder;
  struct cf_conflict_log *log;
  struct cf_member_users round_users, process_users;
  struct cf_pair_table disjoint; /* members on one line that no thread uses both of */
  const struct cf_round *round;
};

static uint64_t line_of(const struct scan *scan, uint64_t address) {
  return address >> __builtin_ctz(scan->sharing->line_bytes);
}

static int by_line(const void *left, const void *right, const void *scan) {
  const struct cf_hot_range *one = left;
  const struct cf_hot_range *other = right;
  return CF_COMPARE(line_of(scan, one->address), line_of(scan, other->address));
}

/* By object, and then by the line that the range would have if the object started on one. */
static int by_line_of_object(const void *left, const void *right, const void *scan) {
  const struct cf_hot_range *one = left;
  const struct cf_hot_range *other = right;
  if (one->object.address != other->object.address)
    return CF_COMPARE(one->object.address, other->object.address);
  return CF_COMPARE(line_of(scan, one->address - one->object.address),
                    line_of(scan, other->address - other->object.address));
}

static void log_invalidation(void *context, const struct cf_invalidation *invalidation) {
  struct scan *scan = context;
  cf_conflict_log_add(scan->log, scan->round, invalidation);
}

/* Instrumentation moves globals, so two fields that a line's border separates here may well share a
 * line in the plain build. malloc's blocks keep their places. */
static void log_if_border_may_move(void *context, const struct cf_invalidation *invalidation) {
  const struct scan *scan = context;
  const struct cf_site *sites = scan->profile->sites;
  bool may_move = *sites[invalidation->written->site].variable ||
                  *sites[invalidation->victim->site].variable ||
                  invalidation->victim->object.address % CF_MALLOC_ALIGN_BYTES != 0;
  if (may_move && !invalidation->is_true_sharing &&
      by_line(invalidation->written, invalidation->victim, scan))
    log_invalidation(context, invalidation);
}

/* The ranges come by thread, and the sort is stable, so each line's stay that way. */
static void check_lines(struct scan *scan, struct cf_arena *scratch, struct cf_hot_ranges all,
                        cf_compare_function *compare_lines, cf_invalidation_handler *handle) {
  cf_sort(scratch, all.ranges, all.count, sizeof *all.ranges, compare_lines, scan);
  for (uint32_t first = 0, end; first < all.count; first = end) {
    const struct cf_hot_range *ranges = &all.ranges[first];
    for (end = first + 1; end < all.count && !compare_lines(ranges, &all.ranges[end], scan);)
      end++;
    if (ranges->burst_index != all.ranges[end - 1].burst_index)
      cf_find_invalidations(scan->round, ranges, end - first, handle, scan);
  }
}

static void check_round(struct scan *scan, struct cf_arena *scratch, struct cf_hot_ranges all) {
  struct cf_hot_ranges unaligned = {0};
  for (uint32_t i = 0; i < all.count; i++)
    if (all.ranges[i].object.struct_index != CF_NONE &&
        all.ranges[i].object.address % scan->sharing->line_bytes != 0)
      CF_APPEND(scratch, unaligned.ranges, unaligned.count, all.ranges[i]);
  check_lines(scan, scratch, all, by_line, log_invalidation);
  check_lines(scan, scratch, unaligned, by_line_of_object, log_if_border_may_move);
}

static void scan_round(struct scan *scan, const struct cf_round *round) {
  struct cf_arena scratch = cf_arena_scratch(scan->sharing->pairs.arena);
  struct cf_hot_ranges all = {0};
  scan->round = round;
  for (uint32_t burst_index = 0; burst_index < round->burst_count; burst_index++) {
    const struct cf_burst *burst = round->bursts[burst_index];
    struct cf_spin_flags flags =
        cf_find_hot_ranges(scan->finder, burst, (uint8_t)burst_index, &scratch, &all);
    cf_conflict_log_add_burst(scan->log, burst, flags);
  }
  for (uint32_t i = 0; i < all.count; i++) {
    const struct cf_hot_range *range = &all.ranges[i];
    cf_member_users_add(&scan->process_users, scan->profile, range,
                        round->bursts[range->burst_index]->header.thread);
    if (round->burst_count > 1)
      cf_member_users_add(&scan->round_users, scan->profile, range, range->burst_index);
  }
  cf_member_users_flush(&scan->round_users, &scan->sharing->pairs, &scan->disjoint,
                        scan->sharing->line_bytes);
  if (round->burst_count > 1)
    check_round(scan, &scratch, all);
  cf_arena_release(&scratch);
}

static bool is_rewritten(const struct cf_struct *record, uint32_t member) {
  for (uint32_t i = 0; i < record->field_count; i++)
    if (record->fields[i].member == member &&
        record->fields[i].counts[CF_USE_STORE] >= MIN_REWRITTEN_STORES)
      return true;
  return false;
}

/* In a struct that is padded anyway, members that no thread uses both of are separated too. The
 * samples show them written too seldom to matter, but that can change at full speed. */
static void add_disjoint_pairs(struct cf_pair_table *pairs, uint32_t struct_index,
                               struct cf_pair_list *disjoint) {
  const struct cf_struct *record = &pairs->profile->structs[struct_index];
  for (uint32_t i = 0; i < disjoint->count; i++) {
    const uint32_t *members = disjoint->pairs[i].members;
    if (is_rewritten(record, members[0]) || is_rewritten(record, members[1]))
      cf_add_pair(pairs, struct_index, members[0], members[1], 1);
  }
  disjoint->count = 0;
}

static void add_costly_pairs(struct cf_sharing *sharing, struct cf_pair_table *disjoint) {
  for (uint32_t i = 0; i < sharing->summary.conflict_count; i++) {
    const struct cf_conflict *conflict = &sharing->summary.conflicts[i];
    uint32_t index = conflict->structs[0];
    if (conflict->scope != CF_SHARING_ONE_OBJECT || conflict->members[0] == conflict->members[1])
      continue;
    cf_add_pair(&sharing->pairs, index, conflict->members[0], conflict->members[1],
                cf_whole_misses(conflict->misses));
    add_disjoint_pairs(&sharing->pairs, index, &disjoint->lists[index]);
  }
}

static void scan_rounds(struct cf_sharing *sharing, struct cf_arena *scratch,
                        const struct cf_round *rounds, uint32_t round_count) {
  const struct cf_profile *profile = sharing->pairs.profile;
  struct scan scan = {
      .profile = profile,
      .sharing = sharing,
      .finder = cf_range_finder_new(scratch, profile, sharing->line_bytes),
      .log = cf_conflict_log_new(scratch, profile),
      .disjoint = {scratch, profile,
                   .lists = CF_NEW(scratch, struct cf_pair_list, profile->struct_count)},
      .round_users = {cf_arena_scratch(scratch), MIN_REPEATED_INTERVALS, .is_one_round = true},
      .process_users = {cf_arena_scratch(scratch), MIN_STEADY_INTERVALS, .is_one_round = false},
  };
  for (uint32_t i = 0; i < round_count; i++) {
    scan_round(&scan, &rounds[i]);
    if (i + 1 == round_count || rounds[i + 1].bursts[0]->process != rounds[i].bursts[0]->process)
      cf_member_users_flush(&scan.process_users, &sharing->pairs, &scan.disjoint,
                            sharing->line_bytes);
  }
  sharing->summary = cf_conflict_log_sum_up(sharing->pairs.arena, scan.log);
  add_costly_pairs(sharing, &scan.disjoint);
}

struct cf_sharing *cf_find_sharing(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_cache *cache) {
  struct cf_sharing *sharing = CF_NEW(arena, struct cf_sharing, 1);
  sharing->line_bytes = cache->line_bytes;
  sharing->pairs = (struct cf_pair_table){.arena = arena, .profile = profile};
  struct cf_arena scratch = cf_arena_scratch(arena);
  uint32_t round_count;
  const struct cf_round *rounds = cf_list_rounds(&scratch, profile, &round_count);
  if (round_count) {
    sharing->pairs.lists = CF_NEW(arena, struct cf_pair_list, profile->struct_count);
    scan_rounds(sharing, &scratch, rounds, round_count);
  }
  cf_arena_release(&scratch);
  return sharing;
}

const struct cf_member_pair *cf_sharing_pairs(const struct cf_sharing *sharing,
                                              uint32_t struct_index, uint32_t *count) {
  const struct cf_pair_list *lists = sharing->pairs.lists;
  *count = lists ? lists[struct_index].count : 0;
  return lists ? lists[struct_index].pairs : NULL;
}
