/* Joins the units' facts into one program, as a linker joins their code.
 *
 * In: each unit's rows. Out: one numbering of all types and symbols, a way to translate a unit's
 * own numbers into it, and a list to which the later folders add pins (pin_set.h). */
#ifndef CF_PINS_PROGRAM_PROGRAM_H
#define CF_PINS_PROGRAM_PROGRAM_H

#include "cachefrag_abi.h"
#include "pins/program/facts.h"
#include "support/arena.h"
#include "support/map.h"

struct cf_type;

/* See CF_FACT_MEMBER. */
struct cf_type_member {
  enum cf_value_kind kind;
  uint64_t offset_bits, size_bits;
  uint64_t element_bits; /* 0 unless it is an array */
  uint32_t type_hash, name_hash;
  const struct cf_type *type; /* for CF_VALUE_STRUCT; it has a lower index than its holder */
  bool lends_tail;            /* a base whose tail padding may hold later members */
};

struct cf_type {
  uint32_t index;
  uint32_t flags; /* cf_type_flag; CF_TYPE_NAME_ONLY where no unit describes it */
  uint64_t id, size_bits;
  const char *name;
  struct cf_type_member *members;
  uint32_t member_count;
  uint32_t nested_member_count;   /* those of embedded structs included */
  uint32_t depth;                 /* of the structs embedded in it */
  const struct cf_type *namesake; /* the next type of the same name */
};

struct cf_symbol {
  const char *name;
  uint32_t flags; /* cf_symbol_flag, from all units */
};

/* Its arrays are indexed by the unit's own numbers, less 1. */
struct cf_program_unit {
  struct cf_facts facts;
  const char **strings;
  const struct cf_type **types;
  uint32_t *symbols;
  uint32_t string_count, type_count, symbol_count;
};

/* Why fields must stay, and the line that says so. */
struct cf_cause {
  const char *reason;
  const char *file;
  uint32_t line;
  bool is_doubt;
  const char *unseen_callee; /* the function without facts that is given its bytes; or null */
};

struct cf_found_pin {
  uint64_t struct_id;
  enum cf_pin_kind kind;
  uint32_t first, last; /* members */
  struct cf_cause cause;
};

struct cf_program {
  struct cf_arena *arena;
  struct cf_program_unit *units;
  struct cf_type **types;
  struct cf_symbol *symbols;
  struct cf_found_pin *pins;
  uint32_t unit_count, type_count, symbol_count, pin_count;
  struct cf_map types_by_id, types_by_name, symbols_by_key, known_pins;
};

struct cf_program *cf_program_link(struct cf_arena *arena, const struct cf_facts *units,
                                   uint32_t unit_count);

/* These take an operand. For 0, or a number that leads nowhere, they give "", null and CF_NONE. */
const char *cf_unit_string(const struct cf_program_unit *unit, uint64_t number);
const struct cf_type *cf_unit_type(const struct cf_program_unit *unit, uint64_t number);
uint32_t cf_unit_symbol(const struct cf_program_unit *unit, uint64_t number);

/* As the facts give it, also for a member that points to such a struct. */
uint32_t cf_hash_type_name(const char *name);

/* The first type whose name has this hash, or null. */
const struct cf_type *cf_type_named(const struct cf_program *program, uint32_t name_hash);

/* A certain cause, at the row's place. */
struct cf_cause cf_cause_at(const struct cf_program_unit *unit, const struct cf_fact *fact,
                            const char *reason);

#endif
