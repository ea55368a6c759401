/* Where a struct's members would lie in another order. In go a struct and an order; out come the
 * offsets and the size, by the Itanium C++ ABI's rules, which are also the System V rules for C:
 *
 *   char a; long b; char c;   a at 0, b at 8, c at 16, size 24
 *   long b; char a; char c;   b at 0, a at 8, c at 9,  size 16
 *
 * constraints.h says which orders the pins allow, and packing.h finds a small one. nesting.h says
 * which structs lie inside which, and resizing.h what a new size does to those around it. */
#ifndef CF_ANALYSIS_LAYOUT_LAYOUT_H
#define CF_ANALYSIS_LAYOUT_LAYOUT_H

#include "analysis/result/result.h"

/* Whether these rules reproduce the present layout. Everything below requires it. Unions and
 * irregular structs never qualify. */
bool cf_layout_is_predictable(const struct cf_struct *record);

/* Whether a new order may be offered at all: it is predictable, and not the system's. */
bool cf_layout_is_advisable(const struct cf_struct *record);

/* Where a member goes when those before it end at `end_bits`. */
static inline uint64_t cf_member_offset_bits(const struct cf_member *member, uint64_t end_bits) {
  uint64_t align_mask = (uint64_t)member->align_bytes * 8 - 1;
  if (member->flags & (CF_MEMBER_BASE | CF_MEMBER_EMPTY))
    return member->offset_bits;
  if ((member->flags & CF_MEMBER_BIT_FIELD) && member->size_bits) {
    bool fits =
        (end_bits & align_mask) + member->size_bits <= (uint64_t)member->unit_size_bytes * 8;
    if (fits || (member->flags & CF_MEMBER_PACKED))
      return end_bits;
  }
  return (end_bits + align_mask) & ~align_mask;
}

/* Where the members end once this one is at `offset_bits`. An empty one still ends a run of
 * bit-fields. */
static inline uint64_t cf_end_bits_after(const struct cf_member *member, uint64_t offset_bits,
                                         uint64_t end_bits) {
  return member->flags & CF_MEMBER_EMPTY ? (end_bits + 7) / 8 * 8 : offset_bits + member->size_bits;
}

/* The present order and offsets, as a start for changes. */
struct cf_suggestion *cf_layout_present(struct cf_arena *arena, const struct cf_struct *record);

struct cf_suggestion *cf_layout_copy(struct cf_arena *arena, const struct cf_struct *record,
                                     const struct cf_suggestion *layout);

/* From the order of the placements and the padding, sets each offset, the size and the alignment.
 * An alignment that is already set above the struct's own is kept. */
void cf_layout_place(const struct cf_struct *record, struct cf_suggestion *layout);

/* Whether a placed layout honours every pin, keeps bases first and keeps a flexible array last. */
bool cf_layout_honours_pins(struct cf_arena *arena, const struct cf_struct *record,
                            const struct cf_suggestion *layout);

/* For each of the struct's pins, whether the placed layout breaks it. */
bool *cf_layout_broken_pins(struct cf_arena *arena, const struct cf_struct *record,
                            const struct cf_suggestion *layout);

/* The bytes of padding that the layout declares. Holes do not count. */
uint64_t cf_layout_padding_bytes(const struct cf_struct *record,
                                 const struct cf_suggestion *layout);

/* The first offset that is never on the line of the byte before `end_bytes`, wherever the struct's
 * alignment lets an object start. */
uint64_t cf_next_line_offset(const struct cf_struct *record, uint64_t end_bytes,
                             uint32_t line_bytes);

/* The first byte of a member, and the one after its last. */
static inline uint64_t cf_member_start(const struct cf_member *member) {
  return member->offset_bits / 8;
}

static inline uint64_t cf_member_end(const struct cf_member *member) {
  return (member->offset_bits + member->size_bits + 7) / 8;
}

#endif
