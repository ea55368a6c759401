#include "workload.h"

#include "analysis/layout/layout.h"
#include "analysis/trace/trace.h"
#include "profile/burst_codec.h"
#include "support/numbers.h"
#include "unit.h"

enum { BURST_EVENTS = 6000, MANY_ELEMENTS = 100000 };

struct cf_struct make_struct(struct cf_arena *arena, const struct member_shape *shapes,
                             uint32_t count) {
  struct cf_struct record = {.name = "made",
                             .place = {"", "", 0},
                             .align_bytes = 1,
                             .members = CF_NEW(arena, struct cf_member, count),
                             .fields = CF_NEW(arena, struct cf_field, count),
                             .member_count = count,
                             .field_count = count};
  uint64_t end_bits = 0;
  for (uint32_t i = 0; i < count; i++) {
    const struct member_shape *shape = &shapes[i];
    bool is_bit_field = shape->flags & CF_MEMBER_BIT_FIELD;
    struct cf_member *member = &record.members[i];
    *member = (struct cf_member){.name = "",
                                 .offset_bits = end_bits,
                                 .size_bits = is_bit_field ? shape->bit_width
                                                           : (uint64_t)shape->size_bytes * 8,
                                 .type_id = shape->type_id,
                                 .align_bytes = shape->align_bytes,
                                 .unit_size_bytes = is_bit_field ? shape->size_bytes : 0,
                                 .flags = shape->flags};
    member->offset_bits = cf_member_offset_bits(member, end_bits);
    end_bits = member->offset_bits + member->size_bits;
    record.align_bytes = CF_MAX(record.align_bytes, shape->align_bytes);
    record.fields[i] =
        (struct cf_field){.name = "",
                          .type = "",
                          .offset_bits = member->offset_bits,
                          .size_bytes = cf_member_end(member) - cf_member_start(member),
                          .bit_width = shape->bit_width,
                          .member = i,
                          .score_group = i};
  }
  record.size_bytes = cf_round_up((end_bits + 7) / 8, record.align_bytes);
  return record;
}

void add_pin(struct cf_arena *arena, struct cf_struct *record, enum cf_pin_kind kind,
             uint32_t first, uint32_t last) {
  CF_APPEND(arena, record->pins, record->pin_count,
            (struct cf_pin){kind, first, last, "", {"", "", 0}, false});
}

uint32_t add_struct(struct workload *workload, const struct member_shape *shapes, uint32_t count) {
  struct cf_profile *profile = &workload->profile;
  uint32_t index = profile->struct_count;
  struct cf_struct record = make_struct(&workload->arena, shapes, count);
  record.id = index + 1;
  *cf_map_entry(&workload->arena, &profile->structs_by_id, record.id) = index;
  CF_APPEND(&workload->arena, profile->structs, profile->struct_count, record);
  return index;
}

struct member_shape embedded(const struct workload *workload, uint32_t struct_index,
                             uint32_t count) {
  const struct cf_struct *record = &workload->profile.structs[struct_index];
  return (struct member_shape){.size_bytes = (uint32_t)record->size_bytes * count,
                               .align_bytes = record->align_bytes,
                               .flags = count > 1 ? CF_MEMBER_ARRAY : 0,
                               .type_id = record->id};
}

struct cf_event make_event(struct workload *workload, enum cf_site_kind kind, uint32_t struct_index,
                           uint32_t offset_bytes, uint64_t address, uint32_t size_bytes) {
  struct cf_profile *profile = &workload->profile;
  uint64_t key = cf_mix((uint64_t)struct_index << 32 | offset_bytes) + kind;
  uint32_t *site = cf_map_entry(&workload->arena, &workload->site_numbers, key);
  if (*site == CF_MAP_ABSENT) {
    *site = profile->site_count;
    CF_APPEND(&workload->arena, profile->sites, profile->site_count,
              (struct cf_site){.struct_index = struct_index,
                               .offset_bytes = offset_bytes,
                               .kind = kind,
                               .variable = "",
                               .place = {"made.c", "run", offset_bytes + 1}});
  }
  return (struct cf_event){address, *site, size_bytes};
}

static void end_burst(struct workload *workload) {
  struct cf_codec_history history = {0};
  uint32_t count = workload->event_count;
  uint32_t capacity_bytes = count * CF_EVENT_MAX_ENCODED_BYTES;
  uint8_t *encoded = CF_NEW(&workload->arena, uint8_t, capacity_bytes);
  struct cf_encoded_size size =
      cf_burst_encode(&history, workload->events, count, encoded, capacity_bytes);
  assert_int_equal(size.event_count, count);
  struct cf_burst_chunk header = {.traced_work = count,
                                  .represented_work = (uint64_t)count * WORKLOAD_SCALE,
                                  .round = workload->profile.burst_count,
                                  .event_count = count,
                                  .encoded_bytes = size.size_bytes};
  CF_APPEND(&workload->arena, workload->profile.bursts, workload->profile.burst_count,
            (struct cf_burst){.header = header, .encoded = encoded});
  workload->event_count = 0;
}

void add_event(struct workload *workload, struct cf_event event) {
  if (!workload->events)
    workload->events = CF_NEW(&workload->arena, struct cf_event, BURST_EVENTS);
  workload->events[workload->event_count++] = event;
  if (workload->event_count == BURST_EVENTS)
    end_burst(workload);
}

void load_member(struct workload *workload, uint32_t struct_index, uint64_t object,
                 uint32_t member) {
  struct cf_field *field = &workload->profile.structs[struct_index].fields[member];
  uint32_t offset_bytes = (uint32_t)(field->offset_bits / 8);
  field->counts[CF_USE_LOAD] += WORKLOAD_SCALE;
  add_event(workload, make_event(workload, CF_SITE_LOAD, struct_index, offset_bytes,
                                 object + offset_bytes, (uint32_t)CF_MIN(field->size_bytes, 8)));
}

void load_bytes(struct workload *workload, uint64_t address, uint32_t size_bytes) {
  add_event(workload, make_event(workload, CF_SITE_LOAD, CF_NONE, 0, address, size_bytes));
}

uint64_t element(const struct workload *workload, uint32_t struct_index, uint32_t index) {
  return ((uint64_t)(struct_index + 1) << 28) +
         index * workload->profile.structs[struct_index].size_bytes;
}

uint64_t random_element(struct workload *workload, uint32_t struct_index) {
  return element(workload, struct_index, cf_random_below(&workload->random, MANY_ELEMENTS));
}

struct cf_analysis *analyse(struct workload *workload, const struct cf_analysis_options *options) {
  static const struct cf_analysis_options defaults = {0};
  struct cf_profile *profile = &workload->profile;
  struct cf_process *process = CF_NEW(&workload->arena, struct cf_process, 1);
  workload->unit.directory = workload->unit.main_file = "";
  profile->units = &workload->unit;
  profile->unit_count = 1;
  CF_APPEND(&workload->arena, process->site_ranges, process->site_range_count,
            (struct cf_site_range){0, 0, profile->site_count});
  process->header = workload->process;
  profile->processes = process;
  profile->process_count = 1;
  return cf_analyse(&workload->arena, profile, options ? options : &defaults);
}

const struct cf_trace *trace_of(struct workload *workload) {
  const struct cf_analysis *analysis = analyse(workload, NULL);
  return cf_trace_new(&workload->arena, analysis->profile,
                      cf_nesting_new(&workload->arena, analysis->profile), &analysis->cache, 1);
}

const struct cf_struct_analysis *analysis_of(const struct cf_analysis *analysis,
                                             uint32_t struct_index) {
  uint32_t rank = 0;
  while (rank < analysis->struct_count &&
         analysis->structs[rank].record != &analysis->profile->structs[struct_index])
    rank++;
  assert_true(rank < analysis->struct_count);
  return &analysis->structs[rank];
}

uint64_t new_offset(const struct cf_struct_analysis *analysis, uint32_t member) {
  assert_non_null(analysis->suggestion);
  const struct cf_placement *placement = analysis->suggestion->placements;
  while (placement->member != member)
    placement++;
  return placement->offset_bits / 8;
}
