#include "pins/program/pin_set.h"

#include "support/numbers.h"

/* Says whether this is the first time that the demand is made. */
static bool is_new(struct cf_program *program, const struct cf_type *type, uint64_t what,
                   uint64_t extent, struct cf_cause cause) {
  uint64_t key[] = {type->index,
                    what,
                    extent,
                    cf_hash_text(cause.reason),
                    cause.line,
                    cause.is_doubt,
                    cf_hash_text(cause.file)};
  uint32_t *seen =
      cf_map_entry(program->arena, &program->known_pins, cf_hash_bytes(key, sizeof key));
  bool was_absent = *seen == CF_MAP_ABSENT;
  *seen = 0;
  return was_absent;
}

static void append_pin(struct cf_program *program, const struct cf_type *type,
                       enum cf_pin_kind kind, uint32_t first, uint32_t last,
                       struct cf_cause cause) {
  if (first <= last && last < type->member_count &&
      is_new(program, type, kind, (uint64_t)first << 32 | last, cause))
    CF_APPEND(program->arena, program->pins, program->pin_count,
              (struct cf_found_pin){type->id, kind, first, last, cause});
}

void cf_add_pin(struct cf_program *program, const struct cf_type *type, enum cf_pin_kind kind,
                uint32_t first, uint32_t last, struct cf_cause cause) {
  if (!(type->flags & (CF_TYPE_UNION | CF_TYPE_SYSTEM)))
    append_pin(program, type, kind, first, last, cause);
}

bool cf_embeds_at(const struct cf_type *outer, uint64_t offset_bits, const struct cf_type *inner) {
  if (outer == inner)
    return offset_bits == 0;
  for (uint32_t i = 0; i < outer->member_count; i++) {
    const struct cf_type_member *member = &outer->members[i];
    uint64_t inside_bits = offset_bits - member->offset_bits;
    if (member->type && offset_bits >= member->offset_bits && inside_bits < member->size_bits &&
        cf_embeds_at(member->type,
                     member->element_bits ? inside_bits % member->element_bits : inside_bits,
                     inner))
      return true;
  }
  return false;
}

static void keep_meaning_at(struct cf_program *program, const struct cf_type *type, uint64_t bits,
                            const struct cf_type *twin, uint64_t twin_offset_bits,
                            struct cf_cause cause) {
  if (bits >= type->size_bits)
    bits = CF_ALL_BITS;
  uint64_t demand = CF_PIN_KIND_COUNT + (twin ? cf_mix(twin->index + 1) + twin_offset_bits : 0);
  if ((twin && cf_embeds_at(twin, twin_offset_bits, type)) ||
      !is_new(program, type, demand, bits, cause))
    return;
  uint32_t last = CF_NONE;
  for (uint32_t i = 0; i < type->member_count; i++) {
    const struct cf_type_member *member = &type->members[i];
    if (member->offset_bits >= bits)
      continue;
    last = i;
    if (member->type)
      keep_meaning_at(program, member->type, bits - member->offset_bits, twin,
                      twin_offset_bits + member->offset_bits, cause);
  }
  cf_add_pin(program, type, CF_PIN_PREFIX, 0, last, cause);
}

void cf_keep_meaning(struct cf_program *program, const struct cf_type *type, uint64_t bits,
                     const struct cf_type *twin, struct cf_cause cause) {
  keep_meaning_at(program, type, bits, twin, 0, cause);
}

/* Keeps the start of a struct member, or of its elements, where `end_bits` cuts through it. */
static void keep_cut_member(struct cf_program *program, const struct cf_type_member *member,
                            uint64_t end_bits, struct cf_cause cause) {
  uint64_t covered_bits = end_bits - member->offset_bits;
  if (member->type && covered_bits < member->type->size_bits && covered_bits < member->size_bits)
    cf_keep_front(program, member->type, covered_bits, cause);
}

void cf_keep_front(struct cf_program *program, const struct cf_type *type, uint64_t bits,
                   struct cf_cause cause) {
  if (!is_new(program, type, CF_PIN_KIND_COUNT + 1, bits, cause))
    return;
  uint32_t last = CF_NONE;
  for (uint32_t i = 0; i < type->member_count; i++)
    if (type->members[i].offset_bits < bits) {
      last = i;
      keep_cut_member(program, &type->members[i], bits, cause);
    }
  cf_add_pin(program, type, CF_PIN_PREFIX, 0, last, cause);
}

void cf_keep_span(struct cf_program *program, const struct cf_type *type, uint64_t begin_bits,
                  uint64_t end_bits, struct cf_cause cause) {
  uint32_t first = CF_NONE;
  uint32_t last = CF_NONE;
  for (uint32_t i = 0; i < type->member_count; i++) {
    const struct cf_type_member *member = &type->members[i];
    if (member->offset_bits + member->size_bits <= begin_bits || member->offset_bits >= end_bits)
      continue;
    first = CF_MIN(first, i);
    last = i;
    if (member->offset_bits >= begin_bits)
      keep_cut_member(program, member, end_bits, cause);
  }
  if (first != last)
    cf_add_pin(program, type, CF_PIN_BLOCK, first, last, cause);
}

void cf_keep_end(struct cf_program *program, const struct cf_type *type, uint64_t begin_bits,
                 struct cf_cause cause) {
  uint32_t last = type->member_count - 1;
  cf_keep_span(program, type, begin_bits, type->size_bits, cause);
  cf_add_pin(program, type, CF_PIN_LAST, last, last, cause);
  cf_add_pin(program, type, CF_PIN_SIZE, 0, last, cause);
  for (uint32_t i = 0; i < type->member_count; i++) {
    const struct cf_type_member *member = &type->members[i];
    if (member->type && begin_bits - member->offset_bits < member->size_bits)
      cf_keep_meaning(program, member->type, CF_ALL_BITS, NULL, cause);
  }
}

static void add_declared_pin(struct cf_program *program, const struct cf_program_unit *unit,
                             const struct cf_fact *fact) {
  const uint64_t *operands = fact->operands;
  const struct cf_type *type = cf_unit_type(unit, operands[0]);
  struct cf_cause cause = cf_cause_at(unit, fact, cf_unit_string(unit, operands[1]));
  cause.is_doubt = operands[5] & CF_DECLARED_DOUBT;
  if (!type || operands[2] >= CF_PIN_KIND_COUNT)
    return;
  if (operands[5] & CF_DECLARED_WHOLE)
    cf_keep_meaning(program, type, CF_ALL_BITS, NULL, cause);
  else if (!(type->flags & CF_TYPE_UNION) || type->flags & CF_TYPE_SYSTEM)
    append_pin(program, type, (enum cf_pin_kind)operands[2], (uint32_t)operands[3],
               (uint32_t)operands[4], cause);
}

void cf_add_declared_pins(struct cf_program *program) {
  for (uint32_t i = 0; i < program->unit_count; i++) {
    struct cf_fact_reader reader = {.rest = program->units[i].facts};
    for (const struct cf_fact *fact; (fact = cf_next_fact(&reader));)
      if (fact->kind == CF_FACT_PIN)
        add_declared_pin(program, &program->units[i], fact);
  }
}
