#include "pins/flow/type_rules.h"

#include "pins/flow/common_start.h"
#include "pins/program/pin_set.h"
#include "support/numbers.h"
#include "support/text.h"

#include <limits.h>
#include <string.h>

/* As many as the widest number has bits. */
enum { MAX_PACKED_INTEGERS = 128 };

/* One of the structs that a C function's definition takes or returns. */
struct defined_type {
  const struct cf_type *type;
  bool is_complete;
  const struct defined_type *next;
};

struct rules {
  struct cf_program *program;
  const struct defined_type **defined_types; /* by symbol */
  struct cf_map done; /* demands that were met already, by the hash of their operands */
  const struct cf_type **pending;
  struct cf_cause *handovers;
};

static bool is_first(struct rules *rules, uint64_t kind, const struct cf_type *type,
                     uint64_t detail) {
  uint64_t key[] = {kind, type->index, detail};
  uint32_t *seen =
      cf_map_entry(rules->program->arena, &rules->done, cf_hash_bytes(key, sizeof key));
  bool was_absent = *seen == CF_MAP_ABSENT;
  *seen = 0;
  return was_absent;
}

/* Code that cannot be seen may also follow the pointers in what it is given. */
static void pin_handed(struct rules *rules, const struct cf_type *handed, uint32_t symbol,
                       struct cf_cause cause) {
  struct cf_program *program = rules->program;
  const char *name = program->symbols[symbol].name;
  uint32_t count = 0;
  for (handed = cf_type_named(program, cf_hash_type_name(handed->name)); handed;
       handed = handed->namesake)
    if (is_first(rules, CF_FACT_HANDED, handed, symbol))
      rules->pending[count++] = handed;
  uint32_t handed_count = count;
  cause.reason = name;
  for (uint32_t i = 0; i < count; i++)
    rules->handovers[rules->pending[i]->index] = cause;
  cause.is_doubt = true;
  cause.reason = cf_format(program->arena, "it is handed to code that cannot be seen: %s", name);
  for (uint32_t i = 0; i < count; i++) {
    const struct cf_type *type = rules->pending[i];
    if (i == handed_count)
      cause.reason = cf_format(program->arena, "code that cannot be seen may reach it from %s: %s",
                               rules->pending[0]->name, name);
    cf_keep_meaning(program, type, CF_ALL_BITS, NULL, cause);
    for (uint32_t k = 0; k < type->member_count; k++) {
      const struct cf_type_member *member = &type->members[k];
      const struct cf_type *next = member->kind == CF_VALUE_POINTER
                                       ? cf_type_named(program, member->type_hash)
                                       : member->type;
      /* One doubt is enough for each struct that is only reached. */
      if (next && !(next->flags & CF_TYPE_SYSTEM) && is_first(rules, CF_FACT_HANDED, next, CF_NONE))
        rules->pending[count++] = next;
    }
  }
}

/* One definition may be two types, since C++ qualifies names and C does not. */
static bool have_same_members(const struct cf_type *left, const struct cf_type *right) {
  bool are_same = left->member_count == right->member_count && left->size_bits == right->size_bits;
  for (uint32_t i = 0; are_same && i < left->member_count; i++)
    are_same = left->members[i].name_hash == right->members[i].name_hash &&
               left->members[i].offset_bits == right->members[i].offset_bits &&
               left->members[i].size_bits == right->members[i].size_bits;
  return are_same;
}

/* A caller may know a struct by a copy of its start, as where a public header leaves out the
 * private fields. The definition may also take some other type in its place. */
static void compare_with_definition(struct rules *rules, const struct cf_type *declared,
                                    bool is_complete, uint32_t symbol, struct cf_cause cause) {
  struct cf_program *program = rules->program;
  bool has_namesake = false;
  for (const struct defined_type *own = rules->defined_types[symbol]; own; own = own->next) {
    if (strcmp(own->type->name, declared->name) != 0)
      continue;
    if (!is_complete || !own->is_complete || have_same_members(own->type, declared))
      return;
    has_namesake = true;
  }
  cause.reason =
      cf_format(program->arena, "%s is declared with other types than it is defined with",
                program->symbols[symbol].name);
  /* The two units may be of different configurations, which are never linked together. */
  cause.is_doubt = true;
  if (!has_namesake)
    cf_keep_meaning(program, declared, CF_ALL_BITS, NULL, cause);
  for (const struct defined_type *own = rules->defined_types[symbol]; own; own = own->next) {
    uint64_t bits = cf_common_start_bits(declared, own->type, CF_SAME_KIND);
    if (bits && (!has_namesake || strcmp(own->type->name, declared->name) == 0)) {
      cf_keep_meaning(program, declared, bits, own->type, cause);
      cf_keep_meaning(program, own->type, bits, declared, cause);
    }
  }
}

static void list_defined_types(struct rules *rules, const struct cf_program_unit *unit) {
  struct cf_fact_reader reader = {.rest = unit->facts};
  for (const struct cf_fact *fact; (fact = cf_next_fact(&reader));) {
    if (fact->kind != CF_FACT_HANDED || !(fact->operands[2] & CF_HANDED_AS_DEFINED))
      continue;
    uint32_t symbol = cf_unit_symbol(unit, fact->operands[0]);
    const struct cf_type *type = cf_unit_type(unit, fact->operands[1]);
    if (symbol == CF_NONE || !type)
      continue;
    struct defined_type *own = CF_NEW(rules->program->arena, struct defined_type, 1);
    *own = (struct defined_type){type, fact->operands[2] & CF_HANDED_COMPLETE,
                                 rules->defined_types[symbol]};
    rules->defined_types[symbol] = own;
  }
}

/* Pins every struct that holds `inner` at least that far from its start. */
static void pin_holders(struct cf_program *program, const struct cf_type *inner, uint64_t bits,
                        struct cf_cause cause) {
  cause.reason =
      cf_format(program->arena, "what lies before its %s is reached from there", inner->name);
  for (uint32_t i = 0; i < program->type_count; i++) {
    const struct cf_type *holder = program->types[i];
    for (uint32_t k = 0; k < holder->member_count; k++)
      if (holder->members[k].type == inner && holder->members[k].offset_bits >= bits)
        cf_add_pin(program, holder, CF_PIN_PREFIX, 0, k, cause);
  }
}

static void pin_overlay(struct cf_program *program, const struct cf_type *inner,
                        const struct cf_type *outer, uint64_t bits, struct cf_cause cause) {
  cause.reason = cf_format(program->arena, "reached from its %s by a fixed distance", inner->name);
  if (cf_embeds_at(outer, bits, inner))
    cf_keep_front(program, outer, bits + inner->size_bits, cause);
}

static bool holds_only_bytes(const struct cf_type *type) {
  for (uint32_t i = 0; i < type->member_count; i++) {
    const struct cf_type_member *member = &type->members[i];
    if ((member->element_bits ? member->element_bits : member->size_bits) > CHAR_BIT)
      return false;
  }
  return true;
}

/* Whether several integers fill just these first bits, without a hole. */
static bool starts_with_packed_integers(const struct cf_type *type, uint64_t bits) {
  uint64_t end_bits = 0;
  uint32_t count = 0;
  for (; end_bits < bits && count < MAX_PACKED_INTEGERS; count++) {
    struct cf_type_member scalar = cf_scalar_from(type, end_bits);
    if (scalar.kind != CF_VALUE_INTEGER || scalar.offset_bits != end_bits || !scalar.size_bits)
      return false;
    end_bits += scalar.size_bits;
  }
  return count > 1 && end_bits == bits;
}

static void pin_struct_pair(struct cf_program *program, const struct cf_type *type,
                            const struct cf_type *other, struct cf_cause cause) {
  uint64_t bits = cf_common_start_bits(type, other, CF_SAME_KIND);
  const char *relation = "shares its start, in a union, with";
  /* Two sets of numbers that fill the same bytes may be two views of one value. So may anything and
   * its bytes, as with a string that keeps short text in place of its pointer. */
  if (bits == 0 && type->size_bits == other->size_bits &&
      (!(cf_holds_pointers(type) || cf_holds_pointers(other)) || holds_only_bytes(type) ||
       holds_only_bytes(other))) {
    bits = CF_ALL_BITS;
    relation = "may be read, in a union, as";
    cause.is_doubt = true;
  }
  cause.reason = cf_format(program->arena, "%s %s", relation, other->name);
  if (bits)
    cf_keep_meaning(program, type, bits, other, cause);
}

static void pin_under_scalar(struct cf_program *program, const struct cf_type *type,
                             struct cf_type_member scalar, struct cf_cause cause) {
  struct cf_type alone = {
      .size_bits = scalar.size_bits, .name = "", .members = &scalar, .member_count = 1};
  bool covers = scalar.size_bits >= type->size_bits && scalar.kind != CF_VALUE_POINTER;
  uint64_t bits = covers ? CF_ALL_BITS : cf_common_start_bits(type, &alone, CF_SAME_KIND);
  cause.reason = "overlaid with a number or an array in a union";
  if (bits)
    cf_keep_meaning(program, type, bits, NULL, cause);
  /* The number may also be just another alternative. */
  cause.is_doubt = true;
  if (bits < scalar.size_bits && scalar.kind == CF_VALUE_INTEGER &&
      starts_with_packed_integers(type, scalar.size_bits))
    cf_keep_meaning(program, type, scalar.size_bits, NULL, cause);
}

/* Members that only set a union's size or alignment are never used, and so pin nothing. */
static void pin_alternatives(struct cf_program *program, const struct cf_type *alternatives,
                             const struct cf_type_member *used, struct cf_cause cause) {
  for (uint32_t i = 0; i < alternatives->member_count; i++) {
    const struct cf_type *other = alternatives->members[i].type;
    if (!other || other == used->type)
      continue;
    if (!used->type) {
      pin_under_scalar(program, other, *used, cause);
    } else {
      pin_struct_pair(program, other, used->type, cause);
      pin_struct_pair(program, used->type, other, cause);
    }
  }
}

static void read_row(struct rules *rules, const struct cf_program_unit *unit,
                     const struct cf_fact *fact) {
  struct cf_program *program = rules->program;
  const uint64_t *operands = fact->operands;
  const struct cf_type *type = cf_unit_type(unit, operands[fact->kind == CF_FACT_HANDED]);
  struct cf_cause cause = cf_cause_at(unit, fact, "");
  if (!type)
    return;
  if (fact->kind == CF_FACT_HANDED) {
    uint32_t symbol = cf_unit_symbol(unit, operands[0]);
    if (symbol == CF_NONE)
      return;
    if (!(program->symbols[symbol].flags & CF_SYMBOL_DEFINED))
      pin_handed(rules, type, symbol, cause);
    else if (program->symbols[symbol].flags & CF_SYMBOL_LISTS_TYPES &&
             operands[2] & CF_HANDED_AS_DECLARED)
      compare_with_definition(rules, type, operands[2] & CF_HANDED_COMPLETE, symbol, cause);
  } else if (fact->kind == CF_FACT_OVERLAY && cf_unit_type(unit, operands[1])) {
    pin_overlay(program, type, cf_unit_type(unit, operands[1]), operands[2] * CHAR_BIT, cause);
  } else if (fact->kind == CF_FACT_BEFORE && is_first(rules, fact->kind, type, operands[1])) {
    pin_holders(program, type, operands[1] * CHAR_BIT, cause);
  } else if (fact->kind == CF_FACT_UNION && operands[1] < type->member_count &&
             is_first(rules, fact->kind, type, operands[1])) {
    pin_alternatives(program, type, &type->members[operands[1]], cause);
  }
}

const struct cf_cause *cf_pin_by_types(struct cf_program *program) {
  /* A type is pending at most twice: as one that is handed, and as one that is reached. */
  struct rules rules = {
      .program = program,
      .defined_types = CF_NEW(program->arena, const struct defined_type *, program->symbol_count),
      .handovers = CF_NEW(program->arena, struct cf_cause, program->type_count),
      .pending = CF_NEW(program->arena, const struct cf_type *, 2 * (size_t)program->type_count)};
  for (uint32_t i = 0; i < program->unit_count; i++)
    list_defined_types(&rules, &program->units[i]);
  for (uint32_t i = 0; i < program->unit_count; i++) {
    struct cf_fact_reader reader = {.rest = program->units[i].facts};
    for (const struct cf_fact *fact; (fact = cf_next_fact(&reader));)
      if (fact->kind == CF_FACT_HANDED ||
          (fact->kind >= CF_FACT_OVERLAY && fact->kind <= CF_FACT_UNION))
        read_row(&rules, &program->units[i], fact);
  }
  return rules.handovers;
}
