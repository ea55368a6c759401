#include "analysis/sharing/sharing.h"

#include "analysis/sharing/borders.h"
#include "analysis/sharing/shared_memory.h"
#include "analysis/sharing/thresholds.h"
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

static int by_assumed_line(const void *left, const void *right, const void *scan) {
  const struct cf_hot_range *one = left;
  const struct cf_hot_range *other = right;
  if (one->assumed_line_start != other->assumed_line_start)
    return CF_COMPARE(one->assumed_line_start, other->assumed_line_start);
  return CF_COMPARE(line_of(scan, one->address - one->assumed_line_start),
                    line_of(scan, other->address - other->assumed_line_start));
}

static void log_invalidation(void *context, const struct cf_invalidation *invalidation) {
  struct scan *scan = context;
  cf_conflict_log_add(scan->log, scan->round, invalidation);
}

static void log_if_border_may_move(void *context, const struct cf_invalidation *invalidation) {
  const struct scan *scan = context;
  uint32_t process = scan->round->bursts[0]->process;
  bool may_move = cf_range_may_move(scan->profile, process, invalidation->written) ||
                  cf_range_may_move(scan->profile, process, invalidation->victim);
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
  struct cf_hot_ranges unaligned = cf_list_unaligned_ranges(
      scratch, scan->profile, scan->round->bursts[0]->process, all, scan->sharing->line_bytes);
  check_lines(scan, scratch, all, by_line, log_invalidation);
  check_lines(scan, scratch, unaligned, by_assumed_line, log_if_border_may_move);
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

static void scan_rounds(struct scan *scan, const struct cf_round *rounds, uint32_t round_count) {
  for (uint32_t i = 0; i < round_count; i++) {
    scan_round(scan, &rounds[i]);
    if (i + 1 == round_count || rounds[i + 1].bursts[0]->process != rounds[i].bursts[0]->process)
      cf_member_users_flush(&scan->process_users, &scan->sharing->pairs, &scan->disjoint,
                            scan->sharing->line_bytes);
  }
}

/* The burst's ranges in shared memory, at their common addresses. */
static struct cf_hot_ranges find_shared_ranges(struct scan *scan, struct cf_arena *arena,
                                               const struct cf_burst *burst) {
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct cf_hot_ranges all = {0};
  struct cf_hot_ranges shared = {0};
  struct cf_spin_flags flags = cf_find_hot_ranges(scan->finder, burst, 0, &scratch, &all);
  uint64_t spun_on = cf_common_address(scan->profile, burst, flags.spun_on);
  uint64_t turn_flag = cf_common_address(scan->profile, burst, flags.turn_flag);
  cf_conflict_log_add_burst(scan->log, burst, (struct cf_spin_flags){spun_on, turn_flag});
  for (uint32_t i = 0; i < all.count; i++) {
    struct cf_hot_range range = all.ranges[i];
    range.address = cf_common_address(scan->profile, burst, range.address);
    range.object.address += range.address - all.ranges[i].address;
    if (range.address)
      CF_APPEND(arena, shared.ranges, shared.count, range);
  }
  cf_arena_release(&scratch);
  return shared;
}

/* `shared` has the ranges of each of the profile's bursts. */
static void scan_round_across_processes(struct scan *scan, const struct cf_round *round,
                                        const struct cf_hot_ranges *shared) {
  struct cf_arena scratch = cf_arena_scratch(scan->sharing->pairs.arena);
  struct cf_hot_ranges all = {0};
  scan->round = round;
  for (uint32_t burst_index = 0; burst_index < round->burst_count; burst_index++) {
    struct cf_hot_ranges own = shared[round->bursts[burst_index] - scan->profile->bursts];
    for (uint32_t i = 0; i < own.count; i++) {
      own.ranges[i].burst_index = (uint8_t)burst_index;
      CF_APPEND(&scratch, all.ranges, all.count, own.ranges[i]);
      cf_member_users_add(&scan->round_users, scan->profile, &own.ranges[i], burst_index);
    }
  }
  cf_member_users_flush(&scan->round_users, &scan->sharing->pairs, &scan->disjoint,
                        scan->sharing->line_bytes);
  check_lines(scan, &scratch, all, by_line, log_invalidation);
  cf_arena_release(&scratch);
}

/* A burst takes part in several of these rounds, and objects are learnt process by process. So all
 * ranges are found first. */
static void scan_rounds_across_processes(struct scan *scan, struct cf_arena *scratch,
                                         const struct cf_round *rounds, uint32_t round_count) {
  const struct cf_profile *profile = scan->profile;
  bool *takes_part = CF_NEW(scratch, bool, profile->burst_count);
  for (uint32_t i = 0; i < round_count; i++)
    for (uint32_t k = 0; k < rounds[i].burst_count; k++)
      takes_part[rounds[i].bursts[k] - profile->bursts] = true;
  struct cf_hot_ranges *shared = CF_NEW(scratch, struct cf_hot_ranges, profile->burst_count);
  for (uint32_t i = 0; i < profile->burst_count; i++)
    if (takes_part[i])
      shared[i] = find_shared_ranges(scan, scratch, &profile->bursts[i]);
  for (uint32_t i = 0; i < round_count; i++)
    scan_round_across_processes(scan, &rounds[i], shared);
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

static void scan_profile(struct cf_sharing *sharing, struct cf_arena *scratch) {
  struct cf_arena *arena = sharing->pairs.arena;
  const struct cf_profile *profile = sharing->pairs.profile;
  uint32_t within_count;
  uint32_t across_count;
  const struct cf_round *within = cf_list_rounds(scratch, profile, &within_count);
  const struct cf_round *across = cf_list_rounds_across_processes(scratch, profile, &across_count);
  if (!within_count && !across_count)
    return;
  sharing->pairs.lists = CF_NEW(arena, struct cf_pair_list, profile->struct_count);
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
  scan_rounds(&scan, within, within_count);
  sharing->summary = cf_conflict_log_sum_up(arena, scan.log, sharing->summary);
  /* Its addresses mean something else, so it gets a log of its own. */
  scan.log = cf_conflict_log_new(scratch, profile);
  scan_rounds_across_processes(&scan, scratch, across, across_count);
  sharing->summary = cf_conflict_log_sum_up(arena, scan.log, sharing->summary);
  add_costly_pairs(sharing, &scan.disjoint);
}

struct cf_sharing *cf_find_sharing(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_cache *cache) {
  struct cf_sharing *sharing = CF_NEW(arena, struct cf_sharing, 1);
  sharing->line_bytes = cache->line_bytes;
  sharing->pairs = (struct cf_pair_table){.arena = arena, .profile = profile};
  struct cf_arena scratch = cf_arena_scratch(arena);
  scan_profile(sharing, &scratch);
  cf_arena_release(&scratch);
  return sharing;
}

const struct cf_member_pair *cf_sharing_pairs(const struct cf_sharing *sharing,
                                              uint32_t struct_index, uint32_t *count) {
  const struct cf_pair_list *lists = sharing->pairs.lists;
  *count = lists ? lists[struct_index].count : 0;
  return lists ? lists[struct_index].pairs : NULL;
}
