#include "profile/read/tables.h"

#include "profile/read/input_limits.h"
#include "support/numbers.h"

#include <limits.h>

static bool is_string(const struct cf_tables *tables, cf_abi_string string) {
  return string < tables->counts[CF_TABLE_STRINGS];
}

static bool is_place(const struct cf_tables *tables, uint32_t place) {
  return place == CF_NONE || place < tables->counts[CF_TABLE_PLACES];
}

static bool is_range(const struct cf_tables *tables, enum cf_abi_table_kind kind, uint32_t first,
                     uint32_t count) {
  return (uint64_t)first + count <= tables->counts[kind];
}

static bool argument_is_sound(const struct cf_tables *tables, uint32_t row) {
  return is_string(tables, tables->arguments[row]);
}

static bool source_is_sound(const struct cf_tables *tables, uint32_t row) {
  return is_string(tables, tables->sources[row].path);
}

static bool place_is_sound(const struct cf_tables *tables, uint32_t row) {
  return is_string(tables, tables->places[row].file) &&
         is_string(tables, tables->places[row].function);
}

static bool member_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_member *member = &tables->members[row];
  return is_string(tables, member->name) && cf_is_power_of_two(member->align_bytes) &&
         (member->unit_size_bytes || !(member->flags & CF_MEMBER_BIT_FIELD));
}

static bool field_is_sound(const struct cf_tables *tables, uint32_t row) {
  return is_string(tables, tables->fields[row].name) && is_string(tables, tables->fields[row].type);
}

static bool contents_are_sound(const struct cf_tables *tables, const struct cf_abi_struct *record) {
  uint64_t size_bits = record->size_bytes * CHAR_BIT;
  for (uint32_t i = 0; i < record->member_count; i++)
    if (tables->members[record->first_member + i].offset_bits > size_bits)
      return false;
  uint32_t previous_member = 0;
  for (uint32_t i = 0; i < record->field_count; i++) {
    const struct cf_abi_field *field = &tables->fields[record->first_field + i];
    if (field->offset_bits > size_bits || field->member >= record->member_count ||
        field->member < previous_member)
      return false;
    previous_member = field->member;
  }
  return true;
}

static bool struct_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_struct *record = &tables->structs[row];
  return is_string(tables, record->name) && is_place(tables, record->place) &&
         record->size_bytes <= CF_MAX_STRUCT_BYTES && cf_is_power_of_two(record->align_bytes) &&
         is_range(tables, CF_TABLE_MEMBERS, record->first_member, record->member_count) &&
         is_range(tables, CF_TABLE_FIELDS, record->first_field, record->field_count) &&
         contents_are_sound(tables, record);
}

static bool pin_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_pin *pin = &tables->pins[row];
  return is_string(tables, pin->reason) && is_place(tables, pin->place);
}

static bool edit_limit_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_pin *limit = &tables->edit_limits[row];
  return is_string(tables, limit->reason) && is_place(tables, limit->place);
}

static bool export_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_export *symbol = &tables->exports[row];
  return is_string(tables, symbol->name) && is_place(tables, symbol->place);
}

static bool run_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_run *run = &tables->runs[row];
  return is_range(tables, CF_TABLE_TERMS, run->first_term, run->term_count) &&
         is_range(tables, CF_TABLE_USES, run->first_use, run->use_count);
}

static bool term_is_sound(const struct cf_tables *tables, uint32_t row) {
  return tables->terms[row].counter < tables->header.counter_count;
}

static bool use_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_use *use = &tables->uses[row];
  return use->struct_index < tables->counts[CF_TABLE_STRUCTS] &&
         (use->field == CF_NONE || use->field < tables->structs[use->struct_index].field_count) &&
         is_place(tables, use->place);
}

static bool site_is_sound(const struct cf_tables *tables, uint32_t row) {
  const struct cf_abi_site *site = &tables->sites[row];
  return (site->struct_index == CF_NONE ? site->kind != CF_SITE_OBJECT
                                        : site->struct_index < tables->counts[CF_TABLE_STRUCTS]) &&
         site->function_site < tables->counts[CF_TABLE_SITES] && is_place(tables, site->place) &&
         is_string(tables, site->variable);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is a name. */
#define ROWS(member) offsetof(struct cf_tables, member), sizeof *((struct cf_tables *)0)->member

static const struct {
  size_t pointer_offset_bytes; /* in cf_tables */
  size_t row_bytes;
  bool (*row_is_sound)(const struct cf_tables *tables, uint32_t row); /* null if any row is */
  const char *fault;
} kinds[CF_TABLE_COUNT] = {
    [CF_TABLE_STRINGS] = {ROWS(strings), NULL, "bad string table"},
    [CF_TABLE_ARGUMENTS] = {ROWS(arguments), argument_is_sound, "bad argument table"},
    [CF_TABLE_SOURCES] = {ROWS(sources), source_is_sound, "bad source table"},
    [CF_TABLE_PLACES] = {ROWS(places), place_is_sound, "bad place table"},
    [CF_TABLE_STRUCTS] = {ROWS(structs), struct_is_sound, "bad struct table"},
    [CF_TABLE_MEMBERS] = {ROWS(members), member_is_sound, "bad member table"},
    [CF_TABLE_FIELDS] = {ROWS(fields), field_is_sound, "bad field table"},
    [CF_TABLE_PINS] = {ROWS(pins), pin_is_sound, "bad pin table"},
    [CF_TABLE_RUNS] = {ROWS(runs), run_is_sound, "bad run table"},
    [CF_TABLE_TERMS] = {ROWS(terms), term_is_sound, "bad term table"},
    [CF_TABLE_USES] = {ROWS(uses), use_is_sound, "bad use table"},
    [CF_TABLE_SITES] = {ROWS(sites), site_is_sound, "bad site table"},
    [CF_TABLE_TRACED_FUNCTIONS] = {ROWS(traced_functions), NULL, "bad function table"},
    [CF_TABLE_FACTS] = {ROWS(facts), NULL, "bad fact table"},
    [CF_TABLE_EDIT_LIMITS] = {ROWS(edit_limits), edit_limit_is_sound, "bad table of edit limits"},
    [CF_TABLE_EXPORTS] = {ROWS(exports), export_is_sound, "bad export table"},
};

/* Ranges that overlap heavily would make the work quadratic in the size of the tables. */
static bool ranges_seldom_overlap(const struct cf_tables *tables) {
  uint64_t rows[CF_TABLE_COUNT] = {0};
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_STRUCTS]; i++) {
    rows[CF_TABLE_MEMBERS] += tables->structs[i].member_count;
    rows[CF_TABLE_FIELDS] += tables->structs[i].field_count;
  }
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_RUNS]; i++) {
    rows[CF_TABLE_TERMS] += tables->runs[i].term_count;
    rows[CF_TABLE_USES] += tables->runs[i].use_count;
  }
  for (int kind = 0; kind < CF_TABLE_COUNT; kind++)
    if (rows[kind] > (uint64_t)tables->counts[kind] * CF_MAX_ROW_REUSE)
      return false;
  return true;
}

static void read_directory_v1(struct cf_tables *tables, const struct cf_tables_v1 *saved) {
  static const uint32_t row_bytes[CF_TABLE_COUNT_V1] = {1,  4,  16, 12, 48, 40,
                                                        40, 32, 16, 8,  20, 28};
  memcpy(&tables->header, saved, offsetof(struct cf_tables_v1, tables));
  for (int kind = 0; kind < CF_TABLE_COUNT_V1; kind++)
    tables->header.tables[kind] =
        (struct cf_abi_table){.offset_bytes = saved->tables[kind].offset_bytes,
                              .count = saved->tables[kind].count,
                              .row_bytes = row_bytes[kind]};
}

/* The saved directory may be shorter or longer than ours. */
static const char *read_directory(struct cf_tables *tables, const char *saved) {
  enum { FIXED_BYTES = offsetof(struct cf_abi_tables, tables) };
  struct cf_abi_tables *header = memcpy(&tables->header, saved, FIXED_BYTES);
  const struct cf_abi_table *entries = (const void *)(saved + FIXED_BYTES);
  if (header->table_count > (header->size_bytes - FIXED_BYTES) / sizeof *entries)
    return "bad list of tables";
  for (uint32_t kind = 0; kind < header->table_count; kind++)
    if (kind < CF_TABLE_COUNT)
      header->tables[kind] = entries[kind];
    else if (entries[kind].flags & CF_TABLE_REQUIRED)
      tables->unknown_required_table = kind;
  return NULL;
}

/* Rows of another size are copied, and cut or filled with zeros. */
static const void *resize_rows(struct cf_arena *arena, const char *rows, struct cf_abi_table table,
                               size_t row_bytes) {
  if (table.row_bytes == row_bytes || table.count == 0)
    return rows;
  char *copy = cf_arena_array(arena, table.count, row_bytes);
  for (size_t i = 0; i < table.count; i++)
    memcpy(copy + i * row_bytes, rows + i * table.row_bytes, CF_MIN(row_bytes, table.row_bytes));
  return copy;
}

static void set_rows(struct cf_arena *arena, struct cf_tables *tables, int kind,
                     const void *saved_rows) {
  struct cf_abi_table table = tables->header.tables[kind];
  const void *rows = resize_rows(arena, saved_rows, table, kinds[kind].row_bytes);
  memcpy((char *)tables + kinds[kind].pointer_offset_bytes, (const void *)&rows, sizeof rows);
  tables->counts[kind] = table.count;
}

static const char *find_rows(struct cf_arena *arena, struct cf_tables *tables, const char *saved) {
  for (int kind = 0; kind < CF_TABLE_COUNT; kind++) {
    struct cf_abi_table table = tables->header.tables[kind];
    if (table.offset_bytes % sizeof(uint64_t) || (table.count && !table.row_bytes) ||
        table.offset_bytes + (uint64_t)table.count * table.row_bytes > tables->header.size_bytes)
      return kinds[kind].fault;
    set_rows(arena, tables, kind, saved + table.offset_bytes);
  }
  return NULL;
}

static const char *unpack_rows(struct cf_arena *arena, struct cf_part_cache *cache,
                               struct cf_tables *tables, const struct cf_packed_tables *saved) {
  struct cf_unpacked_tables unpacked;
  if (!cf_unpack_tables(arena, cache, saved, &unpacked))
    return "a unit's tables cannot be unpacked";
  tables->header = unpacked.header;
  tables->unknown_required_table = unpacked.unknown_required_table;
  for (int kind = 0; kind < CF_TABLE_COUNT; kind++)
    set_rows(arena, tables, kind, unpacked.rows[kind]);
  return NULL;
}

static const char *read_plain_rows(struct cf_arena *arena, struct cf_tables *tables,
                                   const void *saved, enum cf_chunk_kind kind) {
  const char *fault = NULL;
  if (kind == CF_CHUNK_TABLES_V1)
    read_directory_v1(tables, saved);
  else
    fault = read_directory(tables, saved);
  return fault ? fault : find_rows(arena, tables, saved);
}

uint64_t cf_tables_hash(const struct cf_abi_tables *header) {
  return cf_hash_bytes((const char *)header + sizeof header->hash,
                       header->size_bytes - sizeof header->hash);
}

const char *cf_tables_open(struct cf_arena *arena, struct cf_part_cache *cache,
                           struct cf_tables *tables, const void *saved,
                           enum cf_chunk_kind chunk_kind) {
  *tables = (struct cf_tables){.unknown_required_table = CF_NONE};
  const char *fault = chunk_kind == CF_CHUNK_PACKED_TABLES
                          ? unpack_rows(arena, cache, tables, saved)
                          : read_plain_rows(arena, tables, saved, chunk_kind);
  if (fault)
    return fault;
  if (!is_string(tables, tables->header.directory) ||
      !is_string(tables, tables->header.main_file) ||
      tables->strings[tables->counts[CF_TABLE_STRINGS] - 1] != '\0')
    return kinds[CF_TABLE_STRINGS].fault;
  if (!ranges_seldom_overlap(tables))
    return "overlapping ranges in a unit's tables";
  for (int kind = 0; kind < CF_TABLE_COUNT; kind++)
    for (uint32_t row = 0; kinds[kind].row_is_sound && row < tables->counts[kind]; row++)
      if (!kinds[kind].row_is_sound(tables, row))
        return kinds[kind].fault;
  return NULL;
}

struct cf_place cf_tables_place(const struct cf_tables *tables, uint32_t place) {
  if (place == CF_NONE)
    return (struct cf_place){"", "", 0};
  const struct cf_abi_place *row = &tables->places[place];
  return (struct cf_place){tables->strings + row->file, tables->strings + row->function, row->line};
}
