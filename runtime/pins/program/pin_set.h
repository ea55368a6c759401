/* Collects pins, and turns demands on bytes into demands on members. */
#ifndef CF_PINS_PROGRAM_PIN_SET_H
#define CF_PINS_PROGRAM_PIN_SET_H

#include "pins/program/program.h"

#define CF_ALL_BITS UINT64_MAX

/* Ignores repeats, members that do not exist, unions, and structs of system headers. */
void cf_add_pin(struct cf_program *program, const struct cf_type *type, enum cf_pin_kind kind,
                uint32_t first, uint32_t last, struct cf_cause cause);

/* Pins all that lies in the first `bits`, inside embedded structs too, as bytes in a file need. An
 * embedded struct stays free to change where `twin`, the type that is laid over this one, holds the
 * same struct in that place. */
void cf_keep_meaning(struct cf_program *program, const struct cf_type *type, uint64_t bits,
                     const struct cf_type *twin, struct cf_cause cause);

/* Pins the members that overlap the first `bits`, as a memset of them needs. An embedded struct is
 * pinned too only if those bits end inside it. */
void cf_keep_front(struct cf_program *program, const struct cf_type *type, uint64_t bits,
                   struct cf_cause cause);

/* The members that overlap these bits stay together. */
void cf_keep_span(struct cf_program *program, const struct cf_type *type, uint64_t begin_bits,
                  uint64_t end_bits, struct cf_cause cause);

/* All that lies from `begin_bits` on keeps its distance from the struct's end. */
void cf_keep_end(struct cf_program *program, const struct cf_type *type, uint64_t begin_bits,
                 struct cf_cause cause);

/* Whether an object of `inner` starts at that offset in `outer`, however deeply. */
bool cf_embeds_at(const struct cf_type *outer, uint64_t offset_bits, const struct cf_type *inner);

/* Adds the pins of the CF_FACT_PIN rows. */
void cf_add_declared_pins(struct cf_program *program);

#endif
