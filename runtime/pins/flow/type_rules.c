#include "pins/flow/type_rules.h"

#include "pins/flow/common_start.h"
#include "pins/program/pin_set.h"
#include "support/numbers.h"
#include "support/text.h"

#include <limits.h>

struct rules {
  struct cf_program *program;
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
  for (; handed; handed = handed->namesake)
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

static void pin_struct_pair(struct cf_program *program, const struct cf_type *type,
                            const struct cf_type *other, struct cf_cause cause) {
  uint64_t bits = cf_common_start_bits(type, other, CF_SAME_KIND);
  const char *relation = "shares its start, in a union, with";
  /* Two sets of numbers that fill the same bytes may be two views of one value. */
  if (bits == 0 && type->size_bits == other->size_bits && !cf_holds_pointers(type) &&
      !cf_holds_pointers(other)) {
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
    if (symbol != CF_NONE && !(program->symbols[symbol].flags & CF_SYMBOL_DEFINED))
      pin_handed(rules, type, symbol, cause);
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
      .handovers = CF_NEW(program->arena, struct cf_cause, program->type_count),
      .pending = CF_NEW(program->arena, const struct cf_type *, 2 * (size_t)program->type_count)};
  for (uint32_t i = 0; i < program->unit_count; i++) {
    struct cf_fact_reader reader = {.rest = program->units[i].facts};
    for (const struct cf_fact *fact; (fact = cf_next_fact(&reader));)
      if (fact->kind == CF_FACT_HANDED ||
          (fact->kind >= CF_FACT_OVERLAY && fact->kind <= CF_FACT_UNION))
        read_row(&rules, &program->units[i], fact);
  }
  return rules.handovers;
}
