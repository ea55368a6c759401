#include "analysis/waiting/charges.h"

#include "analysis/waiting/thresholds.h"
#include "support/map.h"
#include "support/numbers.h"

struct account {
  struct cf_waits_for *waits; /* null for a struct that was not counted */
  struct cf_site_sums site_shares;
};

struct ledger {
  struct cf_arena *arena, *scratch;
  const struct cf_trace *trace;
  struct account *of_structs, of_program;
  struct cf_map fields; /* from a struct and an offset to a field, plus 1 */
};

/* Of the fields that hold the byte, as a union's do, the busiest; or CF_NONE. */
static uint32_t field_at(const struct cf_struct *record, uint64_t offset_bytes) {
  uint32_t found = CF_NONE;
  for (uint32_t i = 0; i < record->field_count; i++) {
    const struct cf_field *field = &record->fields[i];
    uint64_t start_bytes = field->offset_bits / 8;
    if (offset_bytes >= start_bytes && offset_bytes - start_bytes < field->size_bytes &&
        (found == CF_NONE || cf_field_count(field) > cf_field_count(&record->fields[found])))
      found = i;
  }
  return found;
}

static void charge_field(struct ledger *ledger, struct cf_touched_object object, int64_t address,
                         double share) {
  const struct cf_struct *record = &ledger->trace->profile->structs[object.struct_index];
  uint32_t offset_bytes = (uint32_t)CF_MAX(address - object.address, 0);
  uint32_t *number = cf_map_entry(ledger->scratch, &ledger->fields,
                                  (uint64_t)object.struct_index << 32 | offset_bytes);
  if (*number == CF_MAP_ABSENT)
    *number = field_at(record, offset_bytes) + 1;
  struct cf_waits_for *waits = ledger->of_structs[object.struct_index].waits;
  if (!waits->field_shares)
    waits->field_shares = CF_NEW(ledger->arena, double, record->field_count);
  if (*number)
    waits->field_shares[*number - 1] += share;
}

static void charge_site(const struct ledger *ledger, struct account *account,
                        struct cf_site_sum share) {
  cf_add_site_sum(ledger->scratch, &account->site_shares, share);
  account->waits->share += share.amount;
}

static void charge_miss(struct ledger *ledger, uint32_t touch_index,
                        const struct cf_priced_miss *miss, double weight, double share) {
  const struct cf_trace *trace = ledger->trace;
  const struct cf_touch *touch = &trace->touches[touch_index];
  struct cf_moment moment = trace->timeline->moments[touch_index];
  struct cf_touched_object objects[CF_MAX_TOUCHED_OBJECTS];
  uint32_t count = cf_touched_objects(trace, touch, objects);
  cf_add_levels(ledger->of_program.waits->served_by, miss->latency, miss->is_foreseen, weight);
  if (share > 0)
    charge_site(
        ledger, &ledger->of_program,
        (struct cf_site_sum){moment.site, count ? objects[0].struct_index : CF_NONE, share});
  for (uint32_t i = 0; i < count; i++) {
    struct account *account = &ledger->of_structs[objects[i].struct_index];
    bool is_charged = false;
    for (uint32_t earlier = 0; earlier < i; earlier++)
      is_charged |= objects[earlier].struct_index == objects[i].struct_index;
    if (is_charged || !account->waits)
      continue;
    cf_add_levels(account->waits->served_by, miss->latency, miss->is_foreseen, weight);
    if (share <= 0)
      continue;
    charge_site(ledger, account, (struct cf_site_sum){moment.site, objects[i].struct_index, share});
    charge_field(ledger, objects[i], cf_block_address(trace, touch) + (int)moment.first_byte,
                 share);
  }
}

static void charge_burst(struct ledger *ledger, const struct cf_waiting *waiting, uint32_t index) {
  const struct cf_trace *trace = ledger->trace;
  const struct cf_trace_burst *burst = &trace->bursts[index];
  struct cf_delay all = waiting->fits[index].present;
  double share_per_stall_ns = cf_wait_share(waiting, index, (struct cf_delay){.stall_ns = 1});
  double transfer_share =
      cf_wait_share(waiting, index, (struct cf_delay){.transfer_ns = all.transfer_ns});
  double share_per_transfer_ns = transfer_share > 0 ? transfer_share / all.transfer_ns : 0;
  struct cf_miss_window window = {.latencies = waiting->latencies,
                                  .costs = waiting->latencies->present_costs};
  for (uint32_t i = burst->first_counted; i < burst->end; i++) {
    if (!trace->touches[i].missed)
      continue;
    struct cf_priced_miss miss = cf_price_miss(
        &window, i, trace->touches[i].block >> (trace->line_shift - trace->block_shift));
    charge_miss(ledger, i, &miss, burst->weight,
                miss.delay.stall_ns * share_per_stall_ns +
                    miss.delay.transfer_ns * share_per_transfer_ns);
  }
}

/* Turns the levels into shares, and the sites into the worst source lines. */
static void close_account(const struct ledger *ledger, const struct account *account) {
  struct cf_waits_for *waits = account->waits;
  double misses = 0;
  for (int level = 0; level < CF_LEVEL_COUNT; level++)
    misses += waits->served_by[level];
  for (int level = 0; misses > 0 && level < CF_LEVEL_COUNT; level++)
    waits->served_by[level] /= misses;

  uint32_t count = 0;
  const struct cf_site_sum *lines =
      cf_sum_by_line(ledger->scratch, ledger->trace->profile, &account->site_shares, &count);
  for (uint32_t i = 0; i < CF_MIN(count, MAX_WAITING_LINES) && lines[i].amount >= MIN_LINE_SHARE;
       i++)
    CF_APPEND(ledger->arena, waits->lines, waits->line_count,
              (struct cf_waiting_line){lines[i].site, lines[i].struct_index, lines[i].amount});
}

void cf_charge_waiting(struct cf_arena *arena, const struct cf_waiting *waiting,
                       struct cf_analysis *analysis) {
  const struct cf_profile *profile = analysis->profile;
  analysis->timing = waiting->timing;
  analysis->user_ns = waiting->user_ns;
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct ledger ledger = {.arena = arena,
                          .scratch = &scratch,
                          .trace = waiting->trace,
                          .of_structs = CF_NEW(&scratch, struct account, profile->struct_count),
                          .of_program.waits = &analysis->waits};
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    ledger.of_structs[analysis->structs[i].record - profile->structs].waits =
        &analysis->structs[i].waits;
  for (uint32_t i = 0; i < waiting->trace->burst_count; i++)
    charge_burst(&ledger, waiting, i);
  close_account(&ledger, &ledger.of_program);
  for (uint32_t i = 0; i < profile->struct_count; i++)
    if (ledger.of_structs[i].waits)
      close_account(&ledger, &ledger.of_structs[i]);
  cf_arena_release(&scratch);
}

/* Gives each false-sharing finding its saving, and returns their sum. */
static double price_sharing(struct cf_finding *findings, uint32_t count, double user_ns) {
  double share = 0;
  for (struct cf_finding *finding = findings; count--; finding++)
    if (finding->kind == CF_FINDING_FALSE_SHARING) {
      finding->time_saving = cf_invalidation_share(user_ns, finding->avoidable_misses);
      share += finding->time_saving;
    }
  return share;
}

void cf_charge_sharing(struct cf_analysis *analysis) {
  double user_ns = analysis->user_ns;
  double room = MAX_WAIT_SHARE - analysis->waits.share;
  if (user_ns <= 0 || room <= 0)
    return;
  double share = price_sharing(analysis->loose_findings, analysis->loose_finding_count, user_ns);
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    share +=
        price_sharing(analysis->structs[i].findings, analysis->structs[i].finding_count, user_ns);
  user_ns *= CF_MAX(share / room, 1);
  analysis->waits.share += CF_MIN(share, room);
  price_sharing(analysis->loose_findings, analysis->loose_finding_count, user_ns);
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    analysis->structs[i].waits.share +=
        price_sharing(analysis->structs[i].findings, analysis->structs[i].finding_count, user_ns);
}
