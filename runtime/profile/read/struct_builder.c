#include "profile/read/struct_builder.h"

#include "pins/pins.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <limits.h>

/* Enough to tell any two real paths apart, and it keeps the work per row bounded. */
enum { HASHED_TEXT_BYTES = PATH_MAX };

/* Nothing may reach past its struct's end, since the analysis indexes by byte. */
static void copy_members(struct cf_struct *record, const struct cf_tables *tables,
                         const struct cf_abi_member *rows) {
  for (uint32_t i = 0; i < record->member_count; i++) {
    const struct cf_abi_member *row = &rows[i];
    uint64_t room_bits = record->size_bytes * CHAR_BIT - row->offset_bits;
    if (row->size_bits > room_bits && !(row->flags & CF_MEMBER_EMPTY))
      record->flags |= CF_STRUCT_IRREGULAR;
    record->members[i] = (struct cf_member){.name = tables->strings + row->name,
                                            .offset_bits = row->offset_bits,
                                            .size_bits = CF_MIN(row->size_bits, room_bits),
                                            .type_id = row->type_id,
                                            .align_bytes = row->align_bytes,
                                            .unit_size_bytes = row->unit_size_bytes,
                                            .flags = row->flags};
  }
}

static void copy_fields(struct cf_struct *record, const struct cf_tables *tables,
                        const struct cf_abi_field *rows) {
  for (uint32_t i = 0; i < record->field_count; i++) {
    const struct cf_abi_field *row = &rows[i];
    uint64_t room_bytes = record->size_bytes - row->offset_bits / CHAR_BIT;
    record->fields[i] = (struct cf_field){.name = tables->strings + row->name,
                                          .type = tables->strings + row->type,
                                          .offset_bits = row->offset_bits,
                                          .size_bytes = CF_MIN(row->size_bytes, room_bytes),
                                          .bit_width = row->bit_width,
                                          .member = row->member,
                                          .score_group = row->score_group,
                                          .line = row->line};
  }
}

static struct cf_struct describe(struct cf_arena *arena, const struct cf_tables *tables,
                                 const struct cf_abi_struct *row, uint32_t unit) {
  struct cf_struct record = {.id = row->id,
                             .name = tables->strings + row->name,
                             .place = cf_tables_place(tables, row->place),
                             .unit = unit,
                             .size_bytes = row->size_bytes,
                             .align_bytes = row->align_bytes,
                             .flags = row->flags,
                             .members = CF_NEW(arena, struct cf_member, row->member_count),
                             .fields = CF_NEW(arena, struct cf_field, row->field_count),
                             .member_count = row->member_count,
                             .field_count = row->field_count};
  copy_members(&record, tables, tables->members + row->first_member);
  copy_fields(&record, tables, tables->fields + row->first_field);
  return record;
}

bool cf_structs_describe(struct cf_struct_builder *builder, const struct cf_tables *tables,
                         uint32_t unit) {
  struct cf_profile *profile = builder->profile;
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_STRUCTS]; i++) {
    const struct cf_abi_struct *row = &tables->structs[i];
    uint32_t *index = cf_map_entry(builder->arena, &profile->structs_by_id, row->id);
    if (*index == CF_MAP_ABSENT) {
      *index = profile->struct_count;
      CF_APPEND(builder->arena, profile->structs, profile->struct_count,
                describe(builder->arena, tables, row, unit));
    }
    struct cf_struct *record = &profile->structs[*index];
    if (record->field_count != row->field_count)
      return false;
    record->flags |= row->flags & (CF_STRUCT_SYSTEM | CF_STRUCT_IRREGULAR);
  }
  return true;
}

static void add_line_count(struct cf_struct_builder *builder, struct cf_struct *record,
                           struct cf_place place, uint64_t count) {
  uint64_t key[] = {record->id, cf_hash_text_prefix(place.file, HASHED_TEXT_BYTES), place.line};
  uint32_t *index = cf_map_entry(builder->scratch, &builder->lines, cf_hash_bytes(key, sizeof key));
  if (*index >= record->line_count) {
    *index = record->line_count;
    CF_APPEND(builder->arena, record->lines, record->line_count, (struct cf_line_count){place, 0});
  }
  record->lines[*index].count = cf_add_saturating(record->lines[*index].count, count);
}

static void add_use(struct cf_struct_builder *builder, const struct cf_tables *tables,
                    const struct cf_abi_use *use, uint64_t run_count) {
  uint64_t count = cf_multiply_saturating(run_count, use->times);
  if (count == 0 || use->kind >= CF_USE_KIND_COUNT ||
      (use->field == CF_NONE && use->kind == CF_USE_ESCAPE))
    return;
  uint32_t index = cf_profile_find_struct(builder->profile, tables->structs[use->struct_index].id);
  struct cf_struct *record = &builder->profile->structs[index];
  uint64_t *total = use->kind == CF_USE_LOAD ? &record->whole_loads : &record->whole_stores;
  if (use->field != CF_NONE)
    total = &record->fields[use->field].counts[use->kind];
  *total = cf_add_saturating(*total, count);
  add_line_count(builder, record, cf_tables_place(tables, use->place), count);
}

/* Sets both ends of every kind of pin. One that the present order does not satisfy, or whose kind
 * only a newer version knows, holds the whole struct, which is always safe. */
static void normalise_pin(struct cf_pin *pin, uint32_t member_count) {
  if (pin->kind == CF_PIN_PREFIX)
    pin->first = 0;
  else if (pin->kind == CF_PIN_LAST)
    pin->first = pin->last;
  else if (pin->kind == CF_PIN_BARRIER)
    pin->last = pin->first;
  if (pin->kind >= CF_PIN_KIND_COUNT || pin->first > pin->last || pin->last >= member_count ||
      (pin->kind == CF_PIN_ORDER && pin->first == pin->last))
    *pin =
        (struct cf_pin){CF_PIN_PREFIX, 0, member_count - 1, pin->reason, pin->place, pin->is_doubt};
}

static void add_pin(struct cf_struct_builder *builder, uint64_t struct_id, struct cf_pin pin) {
  uint32_t index = cf_profile_find_struct(builder->profile, struct_id);
  if (index == CF_NONE || builder->profile->structs[index].member_count == 0)
    return;
  struct cf_struct *record = &builder->profile->structs[index];
  normalise_pin(&pin, record->member_count);
  uint64_t key[] = {record->id,
                    pin.kind,
                    pin.first,
                    pin.last,
                    pin.place.line,
                    cf_hash_text_prefix(pin.place.file, HASHED_TEXT_BYTES),
                    cf_hash_text_prefix(pin.reason, HASHED_TEXT_BYTES)};
  uint32_t *seen = cf_map_entry(builder->scratch, &builder->pins, cf_hash_bytes(key, sizeof key));
  if (*seen == CF_MAP_ABSENT)
    CF_APPEND(builder->arena, record->pins, record->pin_count, pin);
  *seen = 0;
}

void cf_structs_add_unit(struct cf_struct_builder *builder, const struct cf_tables *tables,
                         const uint64_t *run_counts) {
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_PINS]; i++) {
    const struct cf_abi_pin *row = &tables->pins[i];
    add_pin(builder, row->struct_id,
            (struct cf_pin){(enum cf_pin_kind)row->kind, row->first, row->last,
                            tables->strings + row->reason, cf_tables_place(tables, row->place),
                            false});
  }
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_RUNS]; i++) {
    const struct cf_abi_run *run = &tables->runs[i];
    for (uint32_t use = 0; run_counts[i] && use < run->use_count; use++)
      add_use(builder, tables, &tables->uses[run->first_use + use], run_counts[i]);
  }
}

/* Of those that demand the same, the first stands for all. */
void cf_structs_add_edit_limits(struct cf_struct_builder *builder, const struct cf_tables *tables) {
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_EDIT_LIMITS]; i++) {
    const struct cf_abi_pin *row = &tables->edit_limits[i];
    uint64_t key[] = {row->struct_id, row->kind, row->first, row->last};
    uint32_t *seen =
        cf_map_entry(builder->scratch, &builder->edit_limits, cf_hash_bytes(key, sizeof key));
    uint32_t index = cf_profile_find_struct(builder->profile, row->struct_id);
    if (*seen != CF_MAP_ABSENT || index == CF_NONE ||
        !builder->profile->structs[index].member_count)
      continue;
    *seen = 0;
    struct cf_struct *record = &builder->profile->structs[index];
    struct cf_pin limit = {.kind = (enum cf_pin_kind)row->kind,
                           .first = row->first,
                           .last = row->last,
                           .reason = tables->strings + row->reason,
                           .place = cf_tables_place(tables, row->place)};
    normalise_pin(&limit, record->member_count);
    CF_APPEND(builder->arena, record->edit_limits, record->edit_limit_count, limit);
  }
}

void cf_structs_add_exports(struct cf_struct_builder *builder, const struct cf_tables *tables) {
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_EXPORTS]; i++) {
    const struct cf_abi_export *row = &tables->exports[i];
    uint32_t index = cf_profile_find_struct(builder->profile, row->struct_id);
    if (index == CF_NONE || builder->profile->structs[index].exported_by)
      continue;
    struct cf_export *symbol = CF_NEW(builder->arena, struct cf_export, 1);
    *symbol = (struct cf_export){tables->strings + row->name, cf_tables_place(tables, row->place)};
    builder->profile->structs[index].exported_by = symbol;
  }
}

static int busiest_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_line_count *a = left;
  const struct cf_line_count *b = right;
  if (a->count != b->count)
    return CF_COMPARE(b->count, a->count);
  return CF_COMPARE(a->place.line, b->place.line);
}

static void add_pins_from_facts(struct cf_struct_builder *builder) {
  struct cf_profile *profile = builder->profile;
  struct cf_facts *facts = CF_NEW(builder->scratch, struct cf_facts, profile->unit_count);
  for (uint32_t i = 0; i < profile->unit_count; i++)
    facts[i] = profile->units[i].facts;
  struct cf_found_pins found = cf_find_pins(builder->arena, facts, profile->unit_count);
  for (uint32_t i = 0; i < found.count; i++) {
    const struct cf_found_pin *pin = &found.pins[i];
    struct cf_place place = {pin->cause.file, "", pin->cause.line};
    add_pin(builder, pin->struct_id,
            (struct cf_pin){pin->kind, pin->first, pin->last, pin->cause.reason, place,
                            pin->cause.is_doubt});
  }
}

void cf_structs_finish(struct cf_struct_builder *builder) {
  add_pins_from_facts(builder);
  for (uint32_t i = 0; i < builder->profile->struct_count; i++) {
    struct cf_struct *record = &builder->profile->structs[i];
    cf_sort(builder->arena, record->lines, record->line_count, sizeof *record->lines, busiest_first,
            NULL);
  }
}
