#include "pins/program/program.h"

#include "support/numbers.h"

#include <limits.h>

/* These keep sums of offsets from overflowing, and recursion over embedded structs shallow. */
#define MAX_SIZE_BYTES (UINT64_C(1) << 56)
enum { MAX_DEPTH = 64 };
/* Bounds the work of looking through a type, which could otherwise double with each level. */
enum { MAX_NESTED_MEMBERS = 1 << 16 };

const char *cf_unit_string(const struct cf_program_unit *unit, uint64_t number) {
  return number - 1 < unit->string_count ? unit->strings[number - 1] : "";
}

const struct cf_type *cf_unit_type(const struct cf_program_unit *unit, uint64_t number) {
  return number - 1 < unit->type_count ? unit->types[number - 1] : NULL;
}

uint32_t cf_unit_symbol(const struct cf_program_unit *unit, uint64_t number) {
  return number - 1 < unit->symbol_count ? unit->symbols[number - 1] : CF_NONE;
}

const struct cf_type *cf_type_named(const struct cf_program *program, uint32_t name_hash) {
  uint32_t index = cf_map_find(&program->types_by_name, name_hash);
  return index == CF_MAP_ABSENT ? NULL : program->types[index];
}

struct cf_cause cf_cause_at(const struct cf_program_unit *unit, const struct cf_fact *fact,
                            const char *reason) {
  return (struct cf_cause){
      .reason = reason, .file = cf_unit_string(unit, fact->file), .line = fact->line};
}

uint32_t cf_hash_type_name(const char *name) { return cf_hash_text(name) & CF_FACT_HASH_MASK; }

static void add_string(struct cf_program *program, struct cf_program_unit *unit,
                       const struct cf_fact *fact) {
  char *text = CF_NEW(program->arena, char, fact->count + 1);
  CF_APPEND(program->arena, unit->strings, unit->string_count,
            (const char *)memcpy(text, fact->text, fact->count));
}

static void add_symbol(struct cf_program *program, struct cf_program_unit *unit,
                       const uint64_t *operands) {
  uint32_t local = CF_MAP_ABSENT;
  uint32_t *index =
      operands[0] ? cf_map_entry(program->arena, &program->symbols_by_key, operands[0]) : &local;
  if (*index == CF_MAP_ABSENT) {
    *index = program->symbol_count;
    CF_APPEND(program->arena, program->symbols, program->symbol_count, (struct cf_symbol){"", 0});
  }
  struct cf_symbol *symbol = &program->symbols[*index];
  symbol->flags |= (uint32_t)operands[1];
  if (operands[2])
    symbol->name = cf_unit_string(unit, operands[2]);
  CF_APPEND(program->arena, unit->symbols, unit->symbol_count, *index);
}

static struct cf_type *new_type(struct cf_program *program, struct cf_type description) {
  struct cf_type *type = CF_NEW(program->arena, struct cf_type, 1);
  *type = description;
  type->index = program->type_count;
  CF_APPEND(program->arena, program->types, program->type_count, type);
  return type;
}

static void list_by_name(struct cf_program *program, struct cf_type *type) {
  type->namesake = cf_type_named(program, cf_hash_type_name(type->name));
  *cf_map_entry(program->arena, &program->types_by_name, cf_hash_type_name(type->name)) =
      type->index;
}

/* Returns the type if this is the first row to describe it, so that its members are wanted. */
static struct cf_type *add_type(struct cf_program *program, struct cf_program_unit *unit,
                                const uint64_t *operands) {
  struct cf_type row = {.name = cf_unit_string(unit, operands[0]),
                        .flags = (uint32_t)operands[1],
                        .size_bits = CF_MIN(operands[2], MAX_SIZE_BYTES) * CHAR_BIT,
                        .id = operands[3]};
  if (row.flags & CF_TYPE_NAME_ONLY) {
    CF_APPEND(program->arena, unit->types, unit->type_count, new_type(program, row));
    return NULL;
  }
  uint32_t *index = cf_map_entry(program->arena, &program->types_by_id, row.id);
  struct cf_type *fresh = NULL;
  if (*index == CF_MAP_ABSENT) {
    *index = program->type_count;
    fresh = new_type(program, row);
    list_by_name(program, fresh);
  }
  CF_APPEND(program->arena, unit->types, unit->type_count, program->types[*index]);
  return fresh;
}

static void add_member(struct cf_program *program, const struct cf_program_unit *unit,
                       struct cf_type *holder, const uint64_t *operands) {
  struct cf_type_member member = {.kind = (enum cf_value_kind)(operands[0] % (CF_VALUE_STRUCT + 1)),
                                  .offset_bits = CF_MIN(operands[1], holder->size_bits),
                                  .size_bits = CF_MIN(operands[2], holder->size_bits),
                                  .type_hash = (uint32_t)operands[3],
                                  .name_hash = (uint32_t)operands[4],
                                  .type = cf_unit_type(unit, operands[5]),
                                  .element_bits = CF_MIN(operands[6], MAX_SIZE_BYTES),
                                  .lends_tail = operands[7]};
  if (member.type &&
      (member.type->index >= holder->index || member.type->depth >= MAX_DEPTH ||
       holder->nested_member_count + member.type->nested_member_count > MAX_NESTED_MEMBERS))
    member.type = NULL;
  holder->nested_member_count += 1 + (member.type ? member.type->nested_member_count : 0);
  if (member.type)
    holder->depth = CF_MAX(holder->depth, member.type->depth + 1);
  else if (member.kind == CF_VALUE_STRUCT)
    member.kind = CF_VALUE_INTEGER;
  CF_APPEND(program->arena, holder->members, holder->member_count, member);
}

static void read_unit(struct cf_program *program, struct cf_program_unit *unit) {
  struct cf_fact_reader reader = {.rest = unit->facts};
  struct cf_type *described = NULL;
  for (const struct cf_fact *fact; (fact = cf_next_fact(&reader));)
    if (fact->kind == CF_FACT_STRING)
      add_string(program, unit, fact);
    else if (fact->kind == CF_FACT_SYMBOL)
      add_symbol(program, unit, fact->operands);
    else if (fact->kind == CF_FACT_TYPE)
      described = add_type(program, unit, fact->operands);
    else if (fact->kind == CF_FACT_MEMBER && described)
      add_member(program, unit, described, fact->operands);
}

/* Of the names that no unit describes, such as a handle's, the first row stands for all. */
static void resolve_names(struct cf_program *program, struct cf_program_unit *unit) {
  for (uint32_t i = 0; i < unit->type_count; i++) {
    const struct cf_type *type = unit->types[i];
    if (!(type->flags & CF_TYPE_NAME_ONLY))
      continue;
    uint32_t index = cf_map_find(&program->types_by_id, type->id);
    const struct cf_type *named = index != CF_MAP_ABSENT
                                      ? program->types[index]
                                      : cf_type_named(program, cf_hash_type_name(type->name));
    if (named)
      unit->types[i] = named;
    else
      list_by_name(program, program->types[type->index]);
  }
}

struct cf_program *cf_program_link(struct cf_arena *arena, const struct cf_facts *units,
                                   uint32_t unit_count) {
  struct cf_program *program = CF_NEW(arena, struct cf_program, 1);
  program->arena = arena;
  program->units = CF_NEW(arena, struct cf_program_unit, unit_count);
  program->unit_count = unit_count;
  for (uint32_t i = 0; i < unit_count; i++) {
    program->units[i].facts = units[i];
    read_unit(program, &program->units[i]);
  }
  for (uint32_t i = 0; i < unit_count; i++)
    resolve_names(program, &program->units[i]);
  return program;
}
