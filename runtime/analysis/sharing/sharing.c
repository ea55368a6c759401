/* Takes each round from bursts to cells, from cells to clashes, and logs the clashes. */
#include "analysis/sharing/sharing.h"

#include "analysis/trace/stride.h"
#include "support/numbers.h"
#include "support/sort.h"

/* A field with fewer stores than this in the whole run is only set up. */
enum { MIN_STORES = 64 };

struct survey {
  const struct cf_profile *profile;
  struct cf_sharing *sharing;
  struct cf_cell_maker *maker;
  struct cf_clash_log *log;
  struct cf_census round_census, process_census;
  struct cf_pair_table strangers;
  const struct cf_round *round;
};

static uint64_t line_of(const struct survey *survey, uint64_t address) {
  return address >> __builtin_ctz(survey->sharing->line_bytes);
}

static int by_line(const void *left, const void *right, const void *survey) {
  const struct cf_cell *one = left;
  const struct cf_cell *other = right;
  return CF_COMPARE(line_of(survey, one->address), line_of(survey, other->address));
}

/* By object, and then by the line that the cell would have if the object started on one. */
static int by_line_of_object(const void *left, const void *right, const void *survey) {
  const struct cf_cell *one = left;
  const struct cf_cell *other = right;
  if (one->object.address != other->object.address)
    return CF_COMPARE(one->object.address, other->object.address);
  return CF_COMPARE(line_of(survey, one->address - one->object.address),
                    line_of(survey, other->address - other->object.address));
}

static void take_clash(void *context, const struct cf_clash *clash) {
  struct survey *survey = context;
  cf_clash_log_add_clash(survey->log, survey->round, clash);
}

/* Instrumentation moves globals, so a line's border between two of their fields is luck that the
 * plain build is unlikely to have. malloc's blocks keep their places. */
static void take_lucky_escape(void *context, const struct cf_clash *clash) {
  const struct survey *survey = context;
  const struct cf_site *sites = survey->profile->sites;
  bool may_move = *sites[clash->written->site].variable || *sites[clash->victim->site].variable ||
                  clash->victim->object.address % CF_MALLOC_ALIGN_BYTES != 0;
  if (may_move && !clash->is_needed && by_line(clash->written, clash->victim, survey))
    take_clash(context, clash);
}

/* The cells come by party, and the sort is stable, so each line's stay that way. */
static void judge_lines(struct survey *survey, struct cf_arena *scratch, struct cf_cells all,
                        cf_compare_function *compare_lines, cf_clash_handler *handle) {
  cf_sort(scratch, all.cells, all.count, sizeof *all.cells, compare_lines, survey);
  for (uint32_t first = 0, end; first < all.count; first = end) {
    const struct cf_cell *cells = &all.cells[first];
    for (end = first + 1; end < all.count && !compare_lines(cells, &all.cells[end], survey);)
      end++;
    if (cells->party != all.cells[end - 1].party)
      cf_judge_line(survey->round, cells, end - first, handle, survey);
  }
}

static void judge_round(struct survey *survey, struct cf_arena *scratch, struct cf_cells all) {
  struct cf_cells unaligned = {0};
  for (uint32_t i = 0; i < all.count; i++)
    if (all.cells[i].object.struct_index != CF_NONE &&
        all.cells[i].object.address % survey->sharing->line_bytes != 0)
      CF_APPEND(scratch, unaligned.cells, unaligned.count, all.cells[i]);
  judge_lines(survey, scratch, all, by_line, take_clash);
  judge_lines(survey, scratch, unaligned, by_line_of_object, take_lucky_escape);
}

static void survey_round(struct survey *survey, const struct cf_round *round) {
  struct cf_arena scratch = cf_arena_scratch(survey->sharing->pairs.arena);
  struct cf_cells all = {0};
  survey->round = round;
  for (uint32_t party = 0; party < round->party_count; party++) {
    const struct cf_burst *burst = round->parties[party];
    struct cf_flags flags = cf_make_cells(survey->maker, burst, (uint8_t)party, &scratch, &all);
    cf_clash_log_add_burst(survey->log, burst, flags);
  }
  for (uint32_t i = 0; i < all.count; i++) {
    const struct cf_cell *cell = &all.cells[i];
    cf_census_add(&survey->process_census, survey->profile, cell,
                  round->parties[cell->party]->header.thread);
    if (round->party_count > 1)
      cf_census_add(&survey->round_census, survey->profile, cell, cell->party);
  }
  cf_census_close(&survey->round_census, &survey->sharing->pairs, &survey->strangers,
                  survey->sharing->line_bytes);
  if (round->party_count > 1)
    judge_round(survey, &scratch, all);
  cf_arena_release(&scratch);
}

static bool is_rewritten(const struct cf_struct *record, uint32_t member) {
  for (uint32_t i = 0; i < record->field_count; i++)
    if (record->fields[i].member == member && record->fields[i].counts[CF_USE_STORE] >= MIN_STORES)
      return true;
  return false;
}

/* A struct that is padded anyway also has its strangers parted. The samples show them written too
 * seldom to matter, but that can change once the threads run at full speed. */
static void add_strangers(struct cf_pair_table *pairs, uint32_t struct_index,
                          struct cf_pair_list *strangers) {
  const struct cf_struct *record = &pairs->profile->structs[struct_index];
  for (uint32_t i = 0; i < strangers->count; i++) {
    const uint32_t *members = strangers->pairs[i].members;
    if (is_rewritten(record, members[0]) || is_rewritten(record, members[1]))
      cf_add_pair(pairs, struct_index, members[0], members[1], 1);
  }
  strangers->count = 0;
}

static void add_costly_pairs(struct cf_sharing *sharing, struct cf_pair_table *strangers) {
  for (uint32_t i = 0; i < sharing->verdict.conflict_count; i++) {
    const struct cf_conflict *conflict = &sharing->verdict.conflicts[i];
    uint32_t index = conflict->structs[0];
    if (conflict->scope != CF_SHARING_ONE_OBJECT || conflict->members[0] == conflict->members[1])
      continue;
    cf_add_pair(&sharing->pairs, index, conflict->members[0], conflict->members[1],
                cf_whole_misses(conflict->misses));
    add_strangers(&sharing->pairs, index, &strangers->lists[index]);
  }
}

static void survey_rounds(struct cf_sharing *sharing, struct cf_arena *scratch,
                          const struct cf_round *rounds, uint32_t round_count) {
  const struct cf_profile *profile = sharing->pairs.profile;
  struct survey survey = {
      .profile = profile,
      .sharing = sharing,
      .maker = cf_cell_maker_new(scratch, profile, sharing->line_bytes),
      .log = cf_clash_log_new(scratch, profile),
      .strangers = {scratch, profile,
                    .lists = CF_NEW(scratch, struct cf_pair_list, profile->struct_count)},
      .round_census = {cf_arena_scratch(scratch), CF_SLICES_OF_HABIT, .is_one_round = true},
      .process_census = {cf_arena_scratch(scratch), CF_SLICES_OF_CERTAINTY, .is_one_round = false},
  };
  for (uint32_t i = 0; i < round_count; i++) {
    survey_round(&survey, &rounds[i]);
    if (i + 1 == round_count || rounds[i + 1].parties[0]->process != rounds[i].parties[0]->process)
      cf_census_close(&survey.process_census, &sharing->pairs, &survey.strangers,
                      sharing->line_bytes);
  }
  sharing->verdict = cf_clash_log_weigh(sharing->pairs.arena, survey.log);
  add_costly_pairs(sharing, &survey.strangers);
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
    survey_rounds(sharing, &scratch, rounds, round_count);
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
