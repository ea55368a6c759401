#include "pins/flow/common_start.h"

#include "support/numbers.h"

/* Types that agree for this long are taken to agree throughout. */
enum { MAX_COMPARED_SCALARS = 512 };

static bool is_union(const struct cf_type_member *member) {
  return member->type && member->type->flags & CF_TYPE_UNION;
}

struct cf_type_member cf_scalar_from(const struct cf_type *type, uint64_t offset_bits) {
  for (uint32_t i = 0; i < type->member_count; i++) {
    struct cf_type_member member = type->members[i];
    uint64_t end_bits = member.offset_bits + member.size_bits;
    if (end_bits <= offset_bits || member.size_bits == 0)
      continue;
    uint64_t inside_bits = offset_bits - CF_MIN(offset_bits, member.offset_bits);
    uint64_t element_start_bits =
        member.offset_bits +
        (member.element_bits ? inside_bits / member.element_bits * member.element_bits : 0);
    if (!member.type || is_union(&member)) {
      member.offset_bits = element_start_bits;
      member.size_bits = end_bits - element_start_bits;
      return member;
    }
    struct cf_type_member inner =
        cf_scalar_from(member.type, offset_bits - CF_MIN(offset_bits, element_start_bits));
    if (inner.size_bits == 0 && member.element_bits &&
        element_start_bits + member.element_bits < end_bits) {
      element_start_bits += member.element_bits;
      inner = cf_scalar_from(member.type, 0);
    }
    inner.offset_bits += element_start_bits;
    if (inner.size_bits)
      return inner;
  }
  return (struct cf_type_member){0};
}

static uint64_t scalar_bits(const struct cf_type_member *member) {
  return member->element_bits ? member->element_bits : member->size_bits;
}

static bool are_alike(const struct cf_type_member *left, const struct cf_type_member *right,
                      enum cf_likeness likeness) {
  if (likeness <= CF_SAME_KIND && (is_union(left) || is_union(right)))
    return true;
  return left->offset_bits == right->offset_bits && scalar_bits(left) == scalar_bits(right) &&
         (likeness < CF_SAME_KIND || left->kind == right->kind) &&
         (likeness < CF_SAME_TYPE || left->type_hash == right->type_hash) &&
         (likeness < CF_SAME_NAME || left->name_hash == right->name_hash);
}

/* Each type's `next` points to its own kind, and yet they are the same field. */
static bool are_links(const struct cf_type *left, const struct cf_type_member *in_left,
                      const struct cf_type *right, const struct cf_type_member *in_right) {
  return in_left->offset_bits == in_right->offset_bits &&
         in_left->type_hash == cf_hash_type_name(left->name) &&
         in_right->type_hash == cf_hash_type_name(right->name);
}

static uint64_t last_namesake_end_bits(const struct cf_type *left, const struct cf_type *right) {
  uint64_t end_bits = 0;
  for (uint32_t i = 0, k = 0; i < left->member_count && k < right->member_count;) {
    const struct cf_type_member *a = &left->members[i];
    const struct cf_type_member *b = &right->members[k];
    if (a->name_hash == b->name_hash && are_alike(a, b, CF_SAME_KIND) &&
        a->offset_bits == b->offset_bits)
      end_bits = a->offset_bits + CF_MIN(a->size_bits, b->size_bits);
    i += a->offset_bits <= b->offset_bits;
    k += a->offset_bits >= b->offset_bits;
  }
  return end_bits;
}

uint64_t cf_common_start_bits(const struct cf_type *left, const struct cf_type *right,
                              enum cf_likeness likeness) {
  uint64_t bits = 0;
  for (int compared = 0; compared < MAX_COMPARED_SCALARS; compared++) {
    struct cf_type_member a = cf_scalar_from(left, bits);
    struct cf_type_member b = cf_scalar_from(right, bits);
    if (!a.size_bits || !b.size_bits ||
        !(are_alike(&a, &b, likeness) ||
          (likeness == CF_SAME_TYPE && are_links(left, &a, right, &b))))
      return bits && likeness != CF_SAME_NAME ? CF_MAX(bits, last_namesake_end_bits(left, right))
                                              : bits;
    bits = CF_MIN(a.offset_bits + a.size_bits, b.offset_bits + b.size_bits);
  }
  return CF_MIN(left->size_bits, right->size_bits);
}

bool cf_holds_pointers(const struct cf_type *type) {
  uint64_t bits = 0;
  for (int seen = 0; seen < MAX_COMPARED_SCALARS; seen++) {
    struct cf_type_member scalar = cf_scalar_from(type, bits);
    if (scalar.size_bits == 0 || scalar.kind == CF_VALUE_POINTER)
      return scalar.size_bits != 0;
    bits = scalar.offset_bits + scalar.size_bits;
  }
  return false;
}
